#include "models/gpu/engine/timing/strip.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <tuple>
#include <utility>

namespace tilegauge::gpu {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Strip, IsExactWhileItsPiecesFit) {
  Strip strip(10, 100, 8);
  strip.add(0, {5, 1, 1});
  strip.add(8, {20, 1, 2});
  strip.add(20, {30, 1, 2});
  strip.add(40, {50, 2, 3, 64});
  strip.add(45, {200, 3, 3});
  EXPECT_THAT(strip.finish(), ElementsAre(FieldsAre(30, 1, 2, 0), FieldsAre(40, Strip::kGap, 0, 0),
                                          FieldsAre(50, 2, 3, 64), FieldsAre(100, 3, 3, 0)));
}

TEST(Strip, KeepsTheShareOfAKindThatNeverLeads) {
  Strip strip(0, kNever, 100);
  for (Cycle at = 0; at < 1'000'000; at += 10) {
    strip.add(at, {at + 8, 1, 1});
    strip.add(at + 8, {at + 10, 2, 2, 4});
  }
  std::map<uint32_t, Cycle> cycles;
  Cycle at = 0;
  uint64_t bytes = 0;
  for (const Strip::Piece& piece : strip.finish()) {
    cycles[piece.kind] += piece.end - std::exchange(at, piece.end);
    bytes += piece.bytes;
    EXPECT_EQ(piece.line, piece.kind);
  }
  EXPECT_EQ(at, 1'000'000);
  EXPECT_NEAR(cycles[2], 200'000, 10'000);
  EXPECT_EQ(bytes, 400'000);
}

RC_GTEST_PROP(Strip, CoversItsTimeInOrderWithFewPieces,
              (const std::vector<std::tuple<uint8_t, uint8_t, uint8_t>>& steps)) {
  const auto most = *rc::gen::inRange<size_t>(1, 20);
  Strip strip(0, kNever, most);
  Cycle end = 0;
  for (const auto& [gap, length, kind] : steps) {
    const Cycle begin = end + gap % 4;
    end = begin + length + 1;
    strip.add(begin, {end, kind % 5U + 1});
  }
  const auto pieces = strip.finish();
  RC_ASSERT(pieces.size() <= most + 1);
  Cycle at = 0;
  for (const Strip::Piece& piece : pieces) {
    RC_ASSERT(piece.end > at);
    at = piece.end;
  }
  RC_ASSERT(at == end);
}

}  // namespace
}  // namespace tilegauge::gpu
