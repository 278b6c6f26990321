#include "models/gpu/spec/occupancy.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/models/gpu/spec/kernels.h"

namespace tilegauge::gpu {
namespace {

using test::specOf;

TEST(Occupancy, IsTheLeastOfFourLimits) {
  const Spec h100 = specOf("h100");
  EXPECT_EQ(residentBlocks(h100, {.warps = 1, .registers = 16}), 32);
  EXPECT_EQ(residentBlocks(h100, {.warps = 3, .registers = 16}), 21);
  EXPECT_EQ(residentBlocks(h100, {.warps = 8, .registers = 32}), 8);
  EXPECT_EQ(residentBlocks(h100, {.warps = 8, .registers = 33}), 6);
  EXPECT_EQ(residentBlocks(h100, {.warps = 8, .registers = 128}), 2);
  EXPECT_EQ(residentBlocks(h100, {.warps = 8, .registers = 129}), 1);
}

TEST(Occupancy, RegistersAreNotPooledAcrossSubCores) {
  // 65536 / (96 * 32) would be 21.
  EXPECT_EQ(residentBlocks(specOf("a100"), {.warps = 1, .registers = 96}), 20);
}

TEST(Occupancy, SharedMemoryCountsTheReserve) {
  EXPECT_EQ(residentBlocks(specOf("h100"), {.sharedBytes = 113 * 1024}), 2);
  EXPECT_EQ(residentBlocks(specOf("h100"), {.sharedBytes = 113 * 1024 + 1}), 1);
  EXPECT_EQ(residentBlocks(specOf("v100"), {.sharedBytes = 48 * 1024}), 2);
  EXPECT_EQ(residentBlocks(specOf("v100"), {.sharedBytes = 96 * 1024 + 1}), 0);
}

TEST(Occupancy, L1GetsWhatTheCarveOutLeaves) {
  EXPECT_EQ(l1Bytes(specOf("h100"), 3 * 1024, 8), (256 - 32) * 1024);
  EXPECT_EQ(l1Bytes(specOf("h100"), 3 * 1024 + 1, 8), (256 - 64) * 1024);
  EXPECT_EQ(l1Bytes(specOf("v100"), 0, 8), 128 * 1024);
}

RC_GTEST_PROP(Occupancy, MostRegistersIsTheLastCountThatFits, ()) {
  static const Spec spec = specOf("a100");
  const uint32_t warps = *rc::gen::inRange(1U, 33U);
  const uint32_t most = mostRegisters(spec, warps);
  RC_ASSERT(residentBlocks(spec, {warps, most}) > 0U);
  RC_ASSERT(most == spec.maxRegistersPerThread || residentBlocks(spec, {warps, most + 1}) == 0U);
}

}  // namespace
}  // namespace tilegauge::gpu
