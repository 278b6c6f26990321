#include "tests/compiler-bridge/tensor/random_program.h"

#include <gtest/gtest.h>

#include "tests/compiler-bridge/gpu/compiled.h"

namespace tilegauge::compiler {
namespace {

/// `--gtest_random_seed=N` tries other programs.
uint64_t firstSeed() { return uint64_t{1000} * GTEST_FLAG_GET(random_seed); }

TEST(RandomPrograms, GiveTheHostsValuesAndNoFinding) {
  for (uint64_t seed = firstSeed(); seed < firstSeed() + 40 && !HasFailure(); ++seed) {
    const std::string text = randomProgram(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + text);
    EXPECT_NO_THROW(Compiled(text).expectHostValues());
  }
}

}  // namespace
}  // namespace tilegauge::compiler
