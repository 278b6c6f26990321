#include <gtest/gtest.h>

#include "tests/compiler-bridge/gpu/compiled.h"
#include "tests/compiler-bridge/tensor/examples.h"

namespace tilegauge::compiler {
namespace {

class CompiledProgram : public testing::TestWithParam<Example> {};

TEST_P(CompiledProgram, TakesItsLaunchesAndGivesTheHostsValues) {
  const Compiled compiled(GetParam().text);
  EXPECT_EQ(compiled.launches(), GetParam().launches);
  compiled.expectHostValues();
}

INSTANTIATE_TEST_SUITE_P(, CompiledProgram, testing::ValuesIn(readExamples("tensor/programs")),
                         [](const auto& example) { return example.param.name; });

}  // namespace
}  // namespace tilegauge::compiler
