#include <gmock/gmock.h>

#include <numeric>

#include "models/ipu/engine/relays.h"
#include "models/ipu/spec/load.h"
#include "tests/models/ipu/functions.h"

namespace tilegauge::ipu {
namespace {

/// In each round, every tile adds the next tile's row to its own. The rows come by an explicit copy.
struct Neighbours {
  Neighbours(Tile tiles, int64_t length, int64_t rounds, bool isInPlace) : expected(tiles * length) {
    std::iota(expected.begin(), expected.end(), 0);
    x = spreadOver(rig, tiles, length);
    const uint32_t fetched = spreadOver(rig, tiles, length);
    const uint32_t sums = spreadOver(rig, tiles, length);
    rig.add(rig.copy(rig.input("x", expected), x));
    Copy fetch;
    ComputeSet set;
    for (Tile tile = 0; tile < tiles; ++tile) {
      const auto own = [&](uint32_t variable) { return shardOf(variable, tile, length); };
      fetch.pairs.push_back({shardOf(x, (tile + 1) % tiles, length), own(fetched)});
      set.vertices.push_back(isInPlace ? rig.vertex("add_inplace", tile, {own(fetched), own(x)})
                                       : rig.vertex("add", tile, {own(fetched), own(x), own(sums)}));
    }
    std::vector body = {rig.step(fetch), rig.step(set)};
    if (!isInPlace) body.push_back(rig.copy(sums, x));
    rig.add(rig.step(Repeat{rounds, body}));
    rig.add(rig.copy(x, rig.host("y", tiles * length)));
    for (; rounds > 0; --rounds) {
      std::vector<int32_t> next(expected.size());
      std::ranges::rotate_copy(expected, expected.begin() + length, next.begin());
      std::ranges::transform(expected, next, expected.begin(), std::plus());
    }
  }

  size_t relays() const { return relaysOf(load(rig.spec, rig.graph).schedule.value()).size(); }

  Rig rig;
  uint32_t x = 0;
  std::vector<int32_t> expected;
};

TEST(IpuLargeCopies, GiveTheSameValuesWhetherRelayedOrSharedAmongThreads) {
  for (const bool isInPlace : {false, true}) {
    const Neighbours program(5, 30'001, 2, isInPlace);
    EXPECT_EQ(program.relays(), isInPlace ? 0 : 1);
    for (const uint32_t threads : {1, 2, 5}) {
      const sim::Outcome outcome = program.rig.run({.threads = threads});
      EXPECT_THAT(rulesOf(outcome.verdict), testing::IsEmpty());
      EXPECT_TRUE(valuesOf(outcome, "y") == program.expected);
    }
  }
}

TEST(IpuLargeCopies, CarryWhatIsUndefinedFromAnyTripOn) {
  for (const bool isInLoop : {false, true}) {
    Neighbours program(5, 30'001, 2, false);
    Rig& rig = program.rig;
    const Step forget = rig.step(WriteUndef{{Rig::slice(program.x, 3 * 30'001 + 7, 3 * 30'001 + 8)}});
    if (isInLoop) {
      std::get<Repeat>(rig.graph.steps[1].action).body.push_back(forget);
    } else {
      rig.graph.steps.insert(rig.graph.steps.begin() + 1, forget);
    }
    for (const uint32_t threads : {1, 2}) {
      const Verdict verdict = rig.run({.threads = threads}).verdict;
      ASSERT_EQ(verdict.findings.size(), 1);
      EXPECT_THAT(verdict.findings[0].message,
                  testing::StartsWith(isInLoop ? "element 60009 of 'y' and 1 more are computed"
                                               : "element 30008 of 'y' and 2 more are computed"));
    }
  }
}

}  // namespace
}  // namespace tilegauge::ipu
