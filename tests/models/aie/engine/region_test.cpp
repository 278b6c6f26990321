#include "models/aie/engine/memory/region.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "random_designs.h"

namespace tilegauge::aie {
namespace {

RC_GTEST_PROP(AieRegion, RemembersCleanBytesOnlyUntilTheyAreWritten, ()) {
  Region region = {.size = upTo(500)};
  region.marks.resize(region.size);
  for (int i = 0; i < 20; ++i) {
    const int64_t begin = upTo(region.size, 0);
    const ByteRange range = {begin, upTo(region.size, begin)};
    const std::span marks = std::span(region.marks).subspan(range.begin, range.size());
    RC_ASSERT(region.marksOf(range) == std::accumulate(marks.begin(), marks.end(), 0, std::bit_or()));
    std::ranges::fill(marks, 0);
    if (marks.empty() || upTo(3) > 1) continue;
    const int64_t at = upTo(range.end - 1, range.begin);
    region.marks[at] = core::kComputed;
    region.mayBeMarked({at, at + 1});
  }
}

TEST(AieRegion, UnwrittenWordsPassThroughBuffersThatWereClean) {
  constexpr int64_t kObject = 64;
  Rig rig = throughACore(kObject, 1);
  const size_t x = rig.input("x", 2 * kObject);
  rig.start(kOut, rig.output("y", 5 * kObject), 0, 5 * kObject);
  rig.start(kIn, x, 0, 2 * kObject);
  rig.start(kIn, rig.output("unwritten", kObject), 0, kObject);
  rig.start(kIn, x, 0, 2 * kObject);
  rig.await(kOut);
  std::vector<bool> expected(5 * kObject);
  std::fill_n(expected.begin() + 2 * kObject, kObject, true);
  EXPECT_EQ(rig.run(npu1()).buffers.at("y").unwritten, expected);
}

}  // namespace
}  // namespace tilegauge::aie
