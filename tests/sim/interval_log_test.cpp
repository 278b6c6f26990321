#include "sim/interval_log.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace tilegauge::sim {
namespace {

using Kind = IntervalLog::Kind;

constexpr uint32_t kAgents = 10;

uint32_t below(uint32_t end) { return *rc::gen::resize(100, rc::gen::inRange(0U, end)); }

/// Up to its first race, the log agrees with a list of all accesses.
RC_GTEST_PROP(IntervalLog, FindsTheFirstRaceAndNoEarlierOne, ()) {
  struct Past {
    uint64_t begin;
    uint64_t end;
    IntervalLog::Access access;
  };
  std::vector<VectorClock> clocks(kAgents, VectorClock(kAgents));
  std::vector<Past> past;
  IntervalLog log;
  for (bool races = false; !races && past.size() < 60;) {
    const uint32_t agent = below(kAgents);
    VectorClock& clock = clocks[agent];
    for (const VectorClock& other : clocks) {
      if (below(4) != 0) clock |= other;
    }
    clock.tick(agent);
    const uint64_t begin = below(32);
    const Past now = {
        begin, begin + 1 + below(12), {agent, clock[agent], below(3) == 0 ? Kind::Write : Kind::Read}};
    races = std::ranges::any_of(past, [&](const Past& then) {
      return then.begin < now.end && now.begin < then.end && then.access.time > clock[then.access.agent] &&
             (then.access.kind == Kind::Write || now.access.kind == Kind::Write);
    });
    RC_ASSERT(log.record(now.begin, now.end, now.access, clock).has_value() == races);
    RC_ASSERT(log.intervals() < 44U);
    past.push_back(now);
  }
}

TEST(IntervalLog, NamesTheFirstOfAnAgentsReadsThatRace) {
  IntervalLog log;
  for (const uint32_t time : {1, 2, 3}) log.record(0, 8, {0, time, Kind::Read}, VectorClock(2));
  VectorClock known(2);
  EXPECT_EQ(IntervalLog(log).record(0, 8, {1, 1, Kind::Write}, known).value().earlier.time, 1U);
  known.tick(0);
  EXPECT_EQ(log.record(0, 8, {1, 1, Kind::Write}, known).value().earlier.time, 3U);
}

TEST(IntervalLog, AWriteOfEqualBytesRacesOnlyWithALaterChange) {
  const VectorClock nothing(3);
  IntervalLog log;
  EXPECT_FALSE(log.record(0, 8, {0, 1, Kind::Rewrite}, nothing));
  EXPECT_FALSE(log.record(0, 8, {1, 1, Kind::Read}, nothing));
  const auto conflict = log.record(4, 12, {2, 1, Kind::Write}, nothing);
  ASSERT_TRUE(conflict);
  EXPECT_EQ(conflict->earlier.agent, 0U);
  EXPECT_EQ(std::pair(conflict->begin, conflict->end), std::pair(4UL, 8UL));
  EXPECT_FALSE(log.record(4, 12, {0, 2, Kind::Rewrite}, nothing));
}

}  // namespace
}  // namespace tilegauge::sim
