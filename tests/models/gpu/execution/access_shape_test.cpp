#include "models/gpu/engine/execution/access_shape.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <set>

namespace tilegauge::gpu {
namespace {

AccessPattern strided(int stride, uint16_t bytes, uint32_t lanesPerAddress = 1) {
  AccessPattern pattern = {.lanes = ptx::kAllLanes, .bytes = bytes};
  for (uint32_t lane = 0; lane < ptx::kWarpSize; ++lane)
    pattern.deltas[lane] = lane / lanesPerAddress * stride;
  return pattern;
}

TEST(AccessShape, WideAccessesAreServedInParts) {
  EXPECT_EQ(shapeOf(strided(8, 8)).passes, 2);
  EXPECT_EQ(shapeOf(strided(16, 16)).passes, 4);
  EXPECT_EQ(shapeOf(strided(16, 16)).bankConflicts, 0);
  EXPECT_EQ(shapeOf(strided(32, 16)).bankConflicts, 4);
  EXPECT_EQ(shapeOf(strided(16, 16, 2)).passes, 2);
  EXPECT_EQ(shapeOf(strided(1, 1)).passes, 1);
}

RC_GTEST_PROP(AccessShape, AgreesWithCountingEveryByte, ()) {
  const int bytes = 1 << *rc::gen::inRange(0, 5);
  AccessPattern pattern = {.lanes = *rc::gen::arbitrary<uint32_t>() | 1,
                           .bytes = static_cast<uint16_t>(bytes)};
  pattern.phase = *rc::gen::inRange(0, 128 / bytes) * bytes;
  const int reach = *rc::gen::element(3, 200);
  std::set<int> sectors;
  std::map<int, int> lanesByAddress;
  int collisions = 0;
  std::map<int, std::map<int, std::set<int>>> wordsByPartAndBank;
  for (const uint32_t lane : ptx::Lanes(pattern.lanes)) {
    pattern.deltas[lane] = lane == 0 ? 0 : *rc::gen::inRange(-reach, reach) * bytes;
    collisions = std::max(collisions, ++lanesByAddress[pattern.deltas[lane]]);
    for (int byte = 0; byte < bytes; ++byte) {
      const int address = 4096 + pattern.phase + pattern.deltas[lane] + byte;
      sectors.insert(address / 32);
      wordsByPartAndBank[lane * std::max(bytes, 4) / 128][address / 4 % 32].insert(address / 4);
    }
  }
  size_t conflicts = 0;
  for (const auto& [part, banks] : wordsByPartAndBank) {
    size_t passes = 0;
    for (const auto& [bank, words] : banks) passes = std::max(passes, words.size());
    conflicts += passes - 1;
  }
  const AccessShape shape = shapeOf(pattern);
  RC_ASSERT(shape.sectors == sectors.size());
  RC_ASSERT(shape.bankConflicts == conflicts);
  RC_ASSERT(shape.addresses == lanesByAddress.size());
  RC_ASSERT(shape.collisions == collisions);
  std::set<int> ofLines;
  for (const AccessShape::Line line : std::span(shape.lines).first(shape.lineCount)) {
    for (const uint32_t sector : ptx::Lanes(line.sectors)) ofLines.insert(4096 / 32 + 4 * line.line + sector);
  }
  RC_ASSERT(ofLines == sectors);
}

}  // namespace
}  // namespace tilegauge::gpu
