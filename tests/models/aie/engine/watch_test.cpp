#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "isa/core/builder.h"
#include "models/aie/spec/configure.h"
#include "random_designs.h"
#include "tests/support/recorded_timeline.h"

namespace tilegauge::aie {
namespace {

using sim::RecordedTimeline;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::StartsWith;

const sim::TileLoad& loadOf(const sim::CallOutcome& call, TileId tile) {
  const sim::TilePlace place = {static_cast<uint32_t>(tile.column), static_cast<uint32_t>(tile.row)};
  return call.tiles.at(std::ranges::find(call.tiles, place, &sim::TileLoad::place) - call.tiles.begin());
}

Rig streamOf(int64_t objectWords, int64_t sent, int64_t awaited) {
  Rig rig = throughACore(objectWords);
  rig.start(kIn, rig.input("x", sent), 0, sent);
  rig.start(kOut, rig.output("y", awaited), 0, awaited);
  rig.await(kOut);
  return rig;
}

RC_GTEST_PROP(AieTimeline, CoversEachCycleAndEachByteAndChangesNothing, ()) {
  const Fanout design;
  const Spec spec = anyTiming();
  RecordedTimeline timeline;
  const sim::Outcome plain = design.rig.run(spec);
  const sim::Outcome drawn = design.rig.runWith(
      spec, {.values = upTo(2) == 1, .timeline = &timeline, .proceed = [](const auto&) { return true; }});
  const RecordedTimeline::Call& call = timeline.calls.at(0);
  RC_ASSERT(drawn.calls.at(0).profile.counters == plain.calls.at(0).profile.counters);
  RC_ASSERT(call.cycles == plain.calls.at(0).profile.cycles);
  RC_ASSERT(call.isCovered());
  for (const char* track : {"tile (0, 0)/MM2S 0", "tile (0, 0)/S2MM 0", "tile (0, 2)/S2MM 0"})
    RC_ASSERT(RecordedTimeline::bytesOf(call.tracks.at(track)) == 4UL * design.words);
}

TEST(AieTimeline, NamesKernelsDescriptorsAndStallsAtTheirLines) {
  const Rig rig = streamOf(16, 64, 64);
  RecordedTimeline timeline;
  const sim::Outcome outcome = rig.runWith(npu1(), {.timeline = &timeline});
  const auto& tracks = timeline.calls.at(0).tracks;
  EXPECT_THAT(tracks,
              ElementsAre(Key("controller/sequence"), Key("tile (0, 0)/MM2S 0"), Key("tile (0, 0)/S2MM 0"),
                          Key("tile (0, 2)/MM2S 0"), Key("tile (0, 2)/S2MM 0"), Key("tile (0, 2)/core")));
  const RecordedTimeline::Entries& core = tracks.at("tile (0, 2)/core");
  EXPECT_EQ(std::ranges::count(core, "add", &RecordedTimeline::Entry::name), 4);
  EXPECT_EQ(RecordedTimeline::cyclesOf(core, "add"), 40);
  for (const char* reason : {"starved", "dram"}) {
    EXPECT_EQ(RecordedTimeline::cyclesOf(tracks.at("tile (0, 0)/S2MM 0"), reason),
              cyclesOf(outcome, kOut, reason));
  }
  std::vector<std::pair<uint32_t, uint64_t>> transfers;
  for (const RecordedTimeline::Entry& slice : tracks.at("tile (0, 2)/S2MM 0")) {
    if (slice.name == "transfer") transfers.emplace_back(slice.line, slice.bytes);
  }
  const std::pair<uint32_t, uint64_t> ping = {rig.design.descriptors[0].location.line, 64};
  const std::pair<uint32_t, uint64_t> pong = {rig.design.descriptors[1].location.line, 64};
  EXPECT_THAT(transfers, ElementsAre(ping, pong, ping, pong));
}

TEST(AieTimeline, LeavesOutTheTilesThatWereNotChosen) {
  RecordedTimeline timeline;
  timeline.chosen = {{0, 0}};
  streamOf(16, 16, 16).runWith(npu1(), {.timeline = &timeline});
  EXPECT_THAT(timeline.calls.at(0).tracks,
              ElementsAre(Key("controller/sequence"), Key("tile (0, 0)/MM2S 0"), Key("tile (0, 0)/S2MM 0")));
}

TEST(AieTimeline, GoesUpToADeadlockAndShowsWhoWaitsWhere) {
  const Rig rig = streamOf(16, 28, 32);
  RecordedTimeline timeline;
  const sim::Outcome outcome = rig.runWith(npu1(), {.timeline = &timeline});
  ASSERT_THAT(findingsOf(outcome), ElementsAre(StartsWith("deadlock")));
  const RecordedTimeline::Call& call = timeline.calls.at(0);
  EXPECT_TRUE(call.isCovered());
  EXPECT_EQ(call.tracks.at("controller/sequence").back().name, "deadlock");
  EXPECT_EQ(call.tracks.at("controller/sequence").back().line, rig.design.sequence->back().location.line);
  EXPECT_EQ(call.tracks.at("tile (0, 0)/MM2S 0").back().name, "idle");
  EXPECT_GT(loadOf(outcome.calls.at(0), kCore).busy, 0);
}

TEST(AieTiles, AreAllListedWithTheirWorkAndTheirMemory) {
  const Rig rig = streamOf(16, 64, 64);
  const sim::CallOutcome call = rig.run(npu1()).calls.at(0);
  EXPECT_EQ(call.tiles.size(), npu1().columns * 6);
  EXPECT_EQ(loadOf(call, kCore).kind, "core tile");
  EXPECT_EQ(loadOf(call, kCore).busy, call.units.at(0).busy);
  EXPECT_EQ(loadOf(call, kCore).bytes, 4 * 64 + rig.design.cores[0].stackBytes);
  EXPECT_EQ(loadOf(call, kCore).capacity, 65536);
  EXPECT_GE(loadOf(call, kShim).busy, 64);
  EXPECT_EQ(loadOf(call, kMemory).busy + loadOf(call, kMemory).bytes, 0);
}

TEST(AieTiles, ShowWhereADesignDoesNotFit) {
  const Rig rig = streamOf(8192, 8192, 8192);
  const Configuration configuration = configure(npu1(), rig.design);
  const sim::Outcome outcome = simulate(npu1(), {&configuration, 1}, rig.buffers, {});
  EXPECT_FALSE(outcome.finished);
  EXPECT_EQ(loadOf(outcome.calls.at(0), kCore).bytes, 4 * 32768 + rig.design.cores[0].stackBytes);
}

TEST(AieProgress, EndsARunWithTheProfileSoFar) {
  const Rig rig = streamOf(1, 4096, 4096);
  RecordedTimeline timeline;
  std::vector<double> shares;
  const auto proceed = [&](const sim::Advance& advance) {
    shares.push_back(advance.share.value());
    return shares.back() < 0.5;
  };
  const sim::Outcome outcome = rig.runWith(npu1(), {.timeline = &timeline, .proceed = proceed});
  EXPECT_TRUE(outcome.interrupted);
  EXPECT_FALSE(outcome.finished);
  EXPECT_THAT(findingsOf(outcome), IsEmpty());
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_LT(shares.back(), 0.6);
  const sim::Profile& profile = outcome.calls.at(0).profile;
  EXPECT_EQ(sumOf(profile.stalls), profile.cycles);
  EXPECT_NEAR(profile.counters.at("aie.dram_write_bytes"), shares.back() * 4 * 4096, 100);
  EXPECT_TRUE(timeline.calls.at(0).isCovered());
}

TEST(AieProgress, IsAskedInsideOneLoopOfACore) {
  Rig rig = streamOf(4, 4, 4);
  core::Builder b;
  const core::Variable sum = b.variable(0);
  b.loop(b.constant(0), b.constant(1'000'000'000), b.constant(1),
         [&](core::Value i) { b.write(sum, b.compute(core::Operation::Add, b.read(sum), i)); });
  b.put(core::Port::Stream, b.read(sum));
  rig.design.cores[0] = {.tile = kCore, .program = std::make_shared<core::Program>(std::move(b).finish())};
  int asked = 0;
  const sim::Outcome outcome = rig.runWith(npu1(), {.proceed = [&](const auto&) { return ++asked < 10; }});
  EXPECT_TRUE(outcome.interrupted);
  EXPECT_GT(outcome.calls.at(0).profile.cycles, 0);
  EXPECT_LT(outcome.calls.at(0).profile.cycles, 100'000'000);
}

}  // namespace
}  // namespace tilegauge::aie
