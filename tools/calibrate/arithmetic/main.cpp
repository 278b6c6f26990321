#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <set>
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
  digests RECORDING  print a digest of the card's results for each form
  samples RECORDING  print a few of the card's results for some of the forms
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

template <class Visit>
void forEachRecord(const std::string& path, Visit visit) {
  std::ifstream stream(path, std::ios::binary);
  std::string card;
  if (!std::getline(stream, card)) throw std::runtime_error(fmt::format("cannot read {}", path));
  fmt::print("# Results of an {}, recorded by tools/calibrate/arithmetic/record.\n", card);
  while (const auto record = readRecord(stream)) visit(*record);
}

bool compare(const std::string& path) {
  constexpr size_t kShown = 6;
  size_t forms = 0;
  size_t differing = 0;
  forEachRecord(path, [&](const Record& record) {
    const Columns& sources = operandsFor(record.probe.sources());
    const Columns ours = record.probe.run(sources);
    ++forms;
    if (ours == record.results) return;
    ++differing;
    std::vector<size_t> cases;
    for (size_t i = 0; i < kCases; ++i) {
      if (formatCase(ours, i) != formatCase(record.results, i)) cases.push_back(i);
    }
    fmt::print("{}: {} of {} cases differ\n", record.probe.text(), cases.size(), kCases);
    for (size_t i = 0; i < std::min(kShown, cases.size()); ++i) {
      const size_t index = cases[i * cases.size() / std::min(kShown, cases.size())];
      fmt::print("  {} -> {} on the card, {} here\n", formatCase(sources, index),
                 formatCase(record.results, index), formatCase(ours, index));
    }
  });
  fmt::print("{} of {} forms agree in all {} cases\n", forms - differing, forms, kCases);
  return differing == 0;
}

void printDigest(const Record& record) {
  fmt::print("{:08x} {}\n", digest(record.results), record.probe.text());
}

/// Cases that a person can read, for the first form of each opcode and types.
void printSamples(const std::string& path) {
  constexpr size_t kSamples = 6;
  std::set<std::pair<std::string, std::vector<ptx::Type>>> seen;
  forEachRecord(path, [&seen](const Record& record) {
    const Probe& probe = record.probe;
    std::vector<ptx::Type> types = probe.sources();
    types.insert(types.end(), probe.results().begin(), probe.results().end());
    if (!seen.emplace(probe.text().substr(0, probe.text().find('.')), types).second) return;
    fmt::print("{}\n", probe.text());
    for (size_t i = 0; i < kSamples; ++i) {
      const size_t index = (i * kCases / kSamples + seen.size()) % kCases;
      fmt::print("  {} -> {}\n", formatCase(operandsFor(probe.sources()), index),
                 formatCase(record.results, index));
    }
  });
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
    } else if (argc == 3 && command == "digests") {
      forEachRecord(argv[2], printDigest);
    } else if (argc == 3 && command == "samples") {
      printSamples(argv[2]);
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
