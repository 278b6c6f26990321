// Each function in programs/ follows a line that names the launches that it should take.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/compiler-bridge/gpu/compiled.h"

namespace tilegauge::compiler {
namespace {

struct Example {
  std::string name;
  std::string launches;
  std::string text;
};

std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }

std::vector<Example> readExamples() {
  constexpr std::string_view kMarker = "// launches:";
  std::vector<Example> examples;
  for (const auto& file :
       std::filesystem::directory_iterator(TILEGAUGE_SOURCE_DIR "/tests/compiler-bridge/gpu/programs")) {
    std::ifstream stream(file.path());
    std::string preamble;
    const size_t first = examples.size();
    for (std::string line; std::getline(stream, line);) {
      if (line.starts_with(kMarker))
        examples.push_back({"", line.substr(std::min(line.size(), kMarker.size() + 1)), preamble});
      (examples.size() == first ? preamble : examples.back().text) += line + "\n";
      if (line.starts_with("func.func @")) examples.back().name = line.substr(11, line.find('(') - 11);
    }
  }
  std::ranges::sort(examples, {}, &Example::name);
  return examples;
}

class CompiledProgram : public testing::TestWithParam<Example> {};

TEST_P(CompiledProgram, TakesItsLaunchesAndGivesTheHostsValues) {
  const Compiled compiled(GetParam().text);
  EXPECT_EQ(compiled.launches(), GetParam().launches);
  compiled.expectHostValues();
}

INSTANTIATE_TEST_SUITE_P(, CompiledProgram, testing::ValuesIn(readExamples()),
                         [](const auto& example) { return example.param.name; });

}  // namespace
}  // namespace tilegauge::compiler
