#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "tools/calibrate/arithmetic/card.h"
#include "tools/calibrate/arithmetic/probe/operands.h"
#include "tools/calibrate/arithmetic/probe/recording.h"

namespace tilegauge::probe {
namespace {

constexpr std::string_view kUsage = R"(usage: tilegauge-probe COMMAND
  ptx                print a module with one kernel for each instruction form
  cases              print a few operands for each form, for fold.py
  record CUBIN       run that module on the first GPU and print the recording, in binary
  compare RECORDING  list the forms in which tilegauge differs from the card
)";

std::string kernelName(size_t index) { return fmt::format("k{}", index); }

void printModule() {
  fmt::print(".version 8.7\n.target sm_90\n.address_size 64\n");
  size_t index = 0;
  for (const std::string& text : allProbes()) fmt::print("{}", Probe(text).kernel(kernelName(index++)));
}

/// Lines of "text;number of results;sources".
void printCases() {
  constexpr size_t kStride = 331;
  for (const std::string& text : allProbes()) {
    const Probe probe(text);
    for (size_t index = text.size(); index < kCases; index += kStride) {
      fmt::print("{};{};{}\n", text, probe.results().size(), formatCase(operandsFor(probe.sources()), index));
    }
  }
}

void record(const std::string& cubin) {
  const Card card(cubin);
  std::cout << card.name() << '\n';
  size_t index = 0;
  for (const std::string& text : allProbes()) {
    const Probe probe(text);
    writeRecord(std::cout,
                {probe, card.run(kernelName(index++), operandsFor(probe.sources()), probe.results().size())});
  }
}

void printDifferences(const Record& record, const Columns& ours) {
  constexpr size_t kMostShown = 6;
  std::vector<size_t> cases;
  for (size_t i = 0; i < kCases; ++i) {
    if (formatCase(ours, i) != formatCase(record.results, i)) cases.push_back(i);
  }
  fmt::print("{}: {} of {} cases differ\n", record.probe.text(), cases.size(), kCases);
  const size_t shown = std::min(kMostShown, cases.size());
  for (size_t i = 0; i < shown; ++i) {
    const size_t index = cases[i * cases.size() / shown];
    fmt::print("  {} -> {} on the card, {} here\n", formatCase(operandsFor(record.probe.sources()), index),
               formatCase(record.results, index), formatCase(ours, index));
  }
}

bool compare(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  std::string card;
  if (!std::getline(stream, card)) throw std::runtime_error(fmt::format("cannot read {}", path));
  size_t forms = 0;
  size_t agreeing = 0;
  while (const auto record = readRecord(stream)) {
    const Columns ours = record->probe.run(operandsFor(record->probe.sources()));
    ++forms;
    if (ours == record->results) {
      ++agreeing;
    } else {
      printDifferences(*record, ours);
    }
  }
  fmt::print("{} of {} forms agree with {} in all {} cases\n", agreeing, forms, card, kCases);
  return forms != 0 && agreeing == forms;
}

}  // namespace
}  // namespace tilegauge::probe

int main(int argc, char** argv) {
  using namespace tilegauge::probe;
  const std::string command = argc > 1 ? argv[1] : "";
  try {
    if (argc == 2 && command == "ptx") {
      printModule();
    } else if (argc == 2 && command == "cases") {
      printCases();
    } else if (argc == 3 && command == "record") {
      record(argv[2]);
    } else if (argc == 3 && command == "compare") {
      return compare(argv[2]) ? 0 : 1;
    } else {
      std::cerr << kUsage;
      return 2;
    }
  } catch (const std::exception& error) {
    std::cerr << "tilegauge-probe: " << error.what() << '\n';
    return 2;
  }
  return 0;
}
