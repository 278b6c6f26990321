#include <gtest/gtest.h>

#include "tests/compiler-bridge/aie/compile/compiled.h"
#include "tests/compiler-bridge/tensor/examples.h"

namespace tilegauge::compiler {
namespace {

std::string nameOf(const testing::TestParamInfo<Example>& example) { return example.param.name; }

class SharedProgramOnAie : public testing::TestWithParam<Example> {};

TEST_P(SharedProgramOnAie, GivesTheHostsValues) { CompiledForAie(GetParam().text).expectHostValues(); }

INSTANTIATE_TEST_SUITE_P(, SharedProgramOnAie, testing::ValuesIn(readExamples("tensor/programs")), nameOf);

class AieProgram : public testing::TestWithParam<Example> {};

TEST_P(AieProgram, TakesItsDesignsAndGivesTheHostsValues) {
  const CompiledForAie compiled(GetParam().text);
  EXPECT_EQ(compiled.launches(), GetParam().launches);
  compiled.expectHostValues();
}

INSTANTIATE_TEST_SUITE_P(, AieProgram, testing::ValuesIn(readExamples("aie/compile/programs")), nameOf);

}  // namespace
}  // namespace tilegauge::compiler
