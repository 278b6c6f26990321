#include "sim/clock.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

namespace tilegauge::sim {
namespace {

Clock clockOf(const std::map<uint64_t, uint32_t>& times) {
  Clock clock;
  for (const auto& [key, time] : times) clock |= Clock(key, time);
  return clock;
}

RC_GTEST_PROP(Clock, JoinTakesTheLaterTimeOfEachKey,
              (std::map<uint64_t, uint32_t> a, std::map<uint64_t, uint32_t> b, uint64_t other)) {
  const Clock first = clockOf(a);
  const Clock joined = first | clockOf(b);
  a.try_emplace(other);
  for (const auto& [key, time] : b) a.try_emplace(key);
  for (const auto& [key, time] : a) {
    RC_ASSERT(joined[key] == std::max(time, b[key]));
    RC_ASSERT(first[key] == time);
  }
}

TEST(Clock, JoiningWhatIsKnownAllocatesNothing) {
  const Clock earlier = clockOf({{1, 1}, {2, 1}, {1ULL << 63, 1}});
  const Clock later = earlier | Clock(2, 5) | Clock(9, 1);
  EXPECT_TRUE((earlier | later).isCopyOf(later));
  EXPECT_FALSE(earlier.isCopyOf(later));
}

}  // namespace
}  // namespace tilegauge::sim
