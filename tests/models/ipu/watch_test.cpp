#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "tests/models/ipu/functions.h"
#include "tests/support/recorded_timeline.h"

namespace tilegauge::ipu {
namespace {

using sim::RecordedTimeline;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

/// Each tile sums, and passes its sums on to the next, for some rounds. Later tiles take longer.
Rig relay(Tile tiles, int64_t rounds, int64_t trips) {
  Rig rig;
  const uint32_t summer = addSummer(rig);
  const uint32_t x = spreadOver(rig, tiles, kSummed);
  const uint32_t y = spreadOver(rig, tiles, kSummed);
  const uint32_t ones = rig.input("ones", std::vector<int32_t>(tiles * kSummed, 1));
  rig.add(rig.copy(ones, x));
  rig.add(rig.copy(ones, y));
  ComputeSet set;
  Copy pass;
  for (Tile tile = 0; tile < tiles; ++tile) {
    set.vertices.push_back({summer, tile, {shardOf(x, tile), shardOf(y, tile)}, {trips + tile, 0}});
    pass.pairs.push_back({shardOf(y, tile), shardOf(x, (tile + 1) % tiles)});
  }
  rig.add(rig.step(Repeat{rounds, {rig.step(set), rig.step(pass)}}));
  return rig;
}

std::vector<std::string> namesOf(const RecordedTimeline::Entries& track) {
  std::vector<std::string> names(track.size());
  std::ranges::transform(track, names.begin(), &RecordedTimeline::Entry::name);
  return names;
}

sim::Cycle sumOf(const std::vector<sim::Stall>& stalls) {
  return std::accumulate(stalls.begin(), stalls.end(), sim::Cycle{0},
                         [](sim::Cycle sum, const sim::Stall& stall) { return sum + stall.cycles; });
}

TEST(IpuTimeline, CoversEachCycleAndEachByteAndChangesNothing) {
  EXPECT_TRUE(rc::check([] {
    const Rig rig = relay(static_cast<Tile>(between(2, 70)), between(1, 3), between(0, 9));
    RecordedTimeline timeline;
    const sim::Profile profile = rig.run({.timeline = &timeline}).calls.at(0).profile;
    const RecordedTimeline::Call& call = timeline.calls.at(0);
    RC_ASSERT(profile.cycles == rig.cycles());
    RC_ASSERT(call.cycles == profile.cycles);
    RC_ASSERT(call.isCovered());
    RC_ASSERT(call.tracks.size() <= 16U);
    uint64_t bytes = 0;
    for (const auto& [name, track] : call.tracks) bytes += RecordedTimeline::bytesOf(track, "exchange");
    RC_ASSERT(bytes == profile.counters.at("ipu.exchange_bytes"));
  }));
}

TEST(IpuTimeline, ShowsChosenTilesOneByOne) {
  const Rig rig = relay(64, 1, 5);
  RecordedTimeline grouped;
  rig.run({.timeline = &grouped});
  EXPECT_TRUE(grouped.calls.at(0).tracks.contains("tiles 4-7/steps"));

  RecordedTimeline timeline;
  timeline.chosen = {{5}, {6}};
  const sim::CallOutcome call = rig.run({.timeline = &timeline}).calls.at(0);
  const auto& tracks = timeline.calls.at(0).tracks;
  ASSERT_THAT(tracks, ElementsAre(Key("tile 5/steps"), Key("tile 6/steps")));
  const RecordedTimeline::Entries& track = tracks.at("tile 5/steps");
  EXPECT_THAT(namesOf(track), ElementsAre("compute: 64 vertices of @summer", "sync", "exchange", "control"));
  EXPECT_EQ(track.at(0).end, call.tiles.at(5).busy);
  EXPECT_EQ(track.at(0).line, std::get<Repeat>(rig.graph.steps.back().action).body[0].location.line);
  EXPECT_TRUE(track.at(1).isStall);
  EXPECT_EQ(track.at(2).bytes, 4 * kSummed);
}

TEST(IpuTimeline, SumsUpTheTripsThatAnEstimateDoesNotRun) {
  RecordedTimeline timeline;
  relay(2, 1000, 5).run({.values = false, .timeline = &timeline});
  EXPECT_TRUE(timeline.calls.at(0).isCovered());
  EXPECT_THAT(namesOf(timeline.calls.at(0).tracks.at("tile 0/steps")),
              testing::Contains("repeat: 998 more trips like the last"));
}

TEST(IpuTiles, AreAllListedWithTheirWorkAndTheirMemory) {
  const sim::CallOutcome call = relay(3, 2, 5).run().calls.at(0);
  ASSERT_EQ(call.tiles.size(), gc200().tiles);
  EXPECT_EQ(call.tiles[2].busy, call.spreads.at(0).most);
  EXPECT_EQ(call.tiles[0].busy, call.spreads.at(0).least);
  EXPECT_EQ(call.tiles[2].bytes, call.profile.counters.at("ipu.peak_tile_bytes"));
  EXPECT_EQ(call.tiles[3].busy + call.tiles[3].bytes, 0);
  EXPECT_EQ(call.tiles[3].capacity, gc200().tileBytes);
}

TEST(IpuTiles, ShowWhereAGraphDoesNotFit) {
  Rig rig;
  rig.add(rig.fill(rig.onTile(7, 200'000)));
  const sim::Outcome outcome = rig.run();
  EXPECT_THAT(rulesOf(outcome.verdict), ElementsAre("out-of-memory"));
  EXPECT_FALSE(outcome.finished);
  EXPECT_GT(outcome.calls.at(0).tiles.at(7).bytes, 800'000);
  EXPECT_EQ(outcome.calls.at(0).memory.at(0).tile, "tile 7");
}

TEST(IpuProgress, EndsARunWithTheProfileSoFar) {
  const Rig rig = relay(4, 200, 200);
  RecordedTimeline timeline;
  std::vector<double> shares;
  const auto proceed = [&](const sim::Advance& advance) {
    shares.push_back(advance.share.value());
    return shares.back() < 0.5;
  };
  const sim::Outcome outcome = rig.run({.timeline = &timeline, .proceed = proceed});
  EXPECT_TRUE(outcome.interrupted);
  EXPECT_FALSE(outcome.finished);
  EXPECT_THAT(outcome.verdict.findings, IsEmpty());
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  const sim::Profile& profile = outcome.calls.at(0).profile;
  EXPECT_EQ(sumOf(profile.stalls), profile.cycles);
  EXPECT_NEAR(profile.counters.at("ipu.compute_sets"), shares.back() * 200, 1.5);
  EXPECT_LT(shares.back(), 0.7);
  EXPECT_TRUE(timeline.calls.at(0).isCovered());
}

TEST(IpuProgress, IsAskedInsideOneVertexAndOnlyOnTheCallersThread) {
  const Rig rig = relay(4, 1, 1'000'000'000);
  for (const uint32_t threads : {1, 3}) {
    std::vector<std::thread::id> askers;
    const auto proceed = [&](const sim::Advance&) {
      askers.push_back(std::this_thread::get_id());
      return askers.size() < 5;
    };
    const sim::Outcome outcome = rig.run({.proceed = proceed, .threads = threads});
    EXPECT_TRUE(outcome.interrupted);
    EXPECT_EQ(askers, std::vector(5, std::this_thread::get_id()));
    EXPECT_EQ(outcome.calls.at(0).profile.counters.at("ipu.compute_sets"), 0);
  }
}

}  // namespace
}  // namespace tilegauge::ipu
