#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/isa/ptx/arithmetic/evaluate.h"
#include "tools/calibrate/arithmetic/probe/operands.h"
#include "tools/calibrate/arithmetic/probe/recording.h"

namespace tilegauge::probe {
namespace {

std::vector<std::string> linesOf(const std::string& name) {
  std::ifstream file(TILEGAUGE_SOURCE_DIR "/tests/isa/ptx/arithmetic/data/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

Values parseValues(const std::string& text) {
  std::istringstream stream(text);
  Values values;
  for (uint64_t value = 0; stream >> std::hex >> value;) values.push_back(value);
  return values;
}

/// A probe's text, then indented lines of "sources -> results". Returns the number of those.
size_t expectSamples(const std::string& name) {
  size_t cases = 0;
  std::optional<Probe> probe;
  for (const std::string& line : linesOf(name)) {
    if (!line.starts_with(' ')) {
      probe.emplace(line);
      continue;
    }
    const size_t arrow = line.find("->");
    Values expected = parseValues(line.substr(arrow + 2));
    for (size_t i = 0; i < expected.size(); ++i) expected[i] = extend(expected[i], probe->results().at(i));
    EXPECT_EQ(evaluateAll(*probe, parseValues(line.substr(0, arrow))), expected) << probe->text() << line;
    ++cases;
  }
  return cases;
}

TEST(Recorded, AgreesWithWhatPtxasFolds) { EXPECT_GT(expectSamples("folded.txt"), 4000U); }

TEST(Recorded, ReadsBackAsWritten) {
  const Probe probe("cvt.sat.s8.s32 s8,s32");
  const Columns results = probe.run(operandsFor(probe.sources()));
  std::stringstream stream;
  writeRecord(stream, {probe, results});
  std::istringstream cutShort(stream.str().substr(0, 100));
  EXPECT_EQ(readRecord(stream).value().results, results);
  EXPECT_FALSE(readRecord(stream));
  EXPECT_THROW(readRecord(cutShort), std::runtime_error);
}

}  // namespace
}  // namespace tilegauge::probe
