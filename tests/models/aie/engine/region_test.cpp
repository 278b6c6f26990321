#include "models/aie/engine/memory/region.h"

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

}  // namespace
}  // namespace tilegauge::aie
