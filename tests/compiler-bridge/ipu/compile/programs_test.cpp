#include <gtest/gtest.h>

#include "tests/compiler-bridge/ipu/compile/compiled.h"
#include "tests/compiler-bridge/tensor/examples.h"

namespace tilegauge::compiler {
namespace {

std::string nameOf(const testing::TestParamInfo<Example>& example) { return example.param.name; }

class SharedProgramOnIpu : public testing::TestWithParam<Example> {};

TEST_P(SharedProgramOnIpu, GivesTheHostsValues) {
  CompiledForIpu(GetParam().text, smallIpu(1472)).expectHostValues();
}

INSTANTIATE_TEST_SUITE_P(OfGpus, SharedProgramOnIpu, testing::ValuesIn(readExamples("tensor/programs")),
                         nameOf);
INSTANTIATE_TEST_SUITE_P(OfAie, SharedProgramOnIpu, testing::ValuesIn(readExamples("aie/compile/programs")),
                         nameOf);

class IpuProgram : public testing::TestWithParam<Example> {};

TEST_P(IpuProgram, TakesItsComputeSetsAndGivesTheHostsValues) {
  const CompiledForIpu compiled(GetParam().text, smallIpu(16, 64 * 1024));
  EXPECT_EQ(compiled.launches(), GetParam().launches);
  compiled.expectHostValues();
}

INSTANTIATE_TEST_SUITE_P(, IpuProgram, testing::ValuesIn(readExamples("ipu/compile/programs")), nameOf);

}  // namespace
}  // namespace tilegauge::compiler
