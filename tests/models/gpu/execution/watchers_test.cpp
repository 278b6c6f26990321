// What a run tells while it goes on: its timeline and its progress.
#include <map>
#include <set>
#include <string>

#include "models/gpu/engine/timing/recording.h"
#include "tests/models/gpu/execution/harness.h"

namespace tilegauge::gpu {
namespace {

using sim::Cycle;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

/// Sums up what it is given, and holds it to the contract.
class Summary final : public sim::Timeline {
 public:
  struct Row {
    std::map<std::string, Cycle> cycles;
    std::set<uint32_t> lines;
    uint64_t bytes = 0;
    Cycle end = 0;
  };

  void beginCall(const std::string& /*entry*/) override {
    for (auto& [name, row] : rows) row.end = 0;
  }
  void endCall(Cycle cycles) override {
    calls.push_back(cycles);
    for (const auto& [name, row] : rows) EXPECT_LE(row.end, cycles) << name;
  }
  std::optional<Track> open(const TrackName& name) override {
    if (onlySm && name.tile && name.tile->index != *onlySm) return std::nullopt;
    tracks_.push_back(&rows[name.group + ": " + name.name]);
    return tracks_.size() - 1;
  }
  bool hasChosenTiles() const override { return onlySm.has_value(); }
  Cycles chosenCycles() const override { return chosen; }
  void add(Track track, const Slice& slice) override {
    Row& row = *tracks_[track];
    ASSERT_TRUE(row.end <= slice.begin && slice.begin < slice.end);
    row.end = slice.end;
    row.cycles[std::string(slice.name)] += slice.end - slice.begin;
    row.bytes += slice.bytes;
    if (slice.location != nullptr) row.lines.insert(slice.location->line);
    if (slice.isStall) stalls.emplace(slice.name);
    ++slices;
  }

  /// Over the schedulers of all SMs.
  Cycle cyclesOf(const std::string& what) const {
    Cycle sum = 0;
    for (const auto& [name, row] : rows) {
      if (name.find("scheduler") != std::string::npos && row.cycles.contains(what))
        sum += row.cycles.at(what);
    }
    return sum;
  }

  std::optional<uint32_t> onlySm;
  Cycles chosen;
  std::map<std::string, Row> rows;
  std::set<std::string> stalls;
  std::vector<Cycle> calls;
  uint64_t slices = 0;

 private:
  std::vector<Row*> tracks_;
};

TestKernel looping(uint32_t trips, uint64_t blocks, uint64_t threads = 128) {
  return {.body = R"(
    mov.u32 %r0, 0;
    mov.u32 %r1, 1;
  again:
    ld.global.u32 %r2, [%in];
    mad.lo.u32 %r1, %r1, 3, %r2;
    bar.sync 0;
    add.u32 %r0, %r0, 1;
    setp.ne.u32 %p0, %r0, )" +
                  std::to_string(trips) + R"(;
    @%p0 bra again;
    st.global.u32 [%mine], %r1;)",
          .threads = threads,
          .blocks = blocks};
}

/// A read that a later write races with asks for a second run.
TestKernel contested(TestKernel kernel) {
  kernel.body = "ld.global.u32 %r5, [%out];\n" + kernel.body;
  return kernel;
}

Ran watched(TestKernel kernel, Summary& summary) {
  kernel.options.timeline = &summary;
  return run(kernel);
}

void expectStallsToSum(const sim::Profile& profile) {
  Cycle sum = 0;
  for (const sim::Stall& stall : profile.stalls) sum += stall.cycles;
  EXPECT_EQ(sum, profile.cycles);
}

TEST(GpuTimeline, ShowsWhatTheProfileCountsAndChangesNothing) {
  const TestKernel kernel = looping(5, 140);
  Summary summary;
  const Ran ran = watched(kernel, summary);
  const sim::CallOutcome& call = ran.outcome.calls[0];
  EXPECT_EQ(call.profile.cycles, run(kernel).outcome.calls[0].profile.cycles);
  EXPECT_THAT(summary.calls, ElementsAre(call.profile.cycles));
  EXPECT_EQ(summary.cyclesOf("issue"), ran.counter("gpu.machine_instructions"));
  for (const sim::Stall& stall : call.profile.stalls) {
    if (stall.reason == "idle" || stall.reason == "launch") continue;
    EXPECT_NEAR(summary.cyclesOf(stall.reason) / (4.0 * h100().smCount), stall.cycles, 1) << stall.reason;
    EXPECT_EQ(summary.stalls.contains(stall.reason), stall.reason != "issue");
  }
  const Cycle launch = h100().cyclesOf(h100().launchNs);
  EXPECT_THAT(summary.rows["device: launch"].cycles,
              ElementsAre(Pair("k", call.profile.cycles - launch), Pair("launch", launch)));
  EXPECT_GE(summary.rows["SM 0: scheduler 3"].lines.size(), 4);

  std::map<std::string, Cycle>& blocks = summary.rows["SM 0: blocks"].cycles;
  EXPECT_THAT(blocks, ElementsAre(Key("1 block"), Key("2 blocks")));
  EXPECT_EQ(blocks["1 block"] + blocks["2 blocks"], call.tiles[0].busy);
}

TEST(GpuTimeline, CoarsensALongRunButNotAChosenPartOfIt) {
  const TestKernel kernel = looping(150, 132);
  Summary all;
  const auto issued = static_cast<double>(watched(kernel, all).counter("gpu.machine_instructions"));
  EXPECT_LE(all.slices, Recording::kMostSlices);
  EXPECT_NEAR(all.cyclesOf("issue"), issued, 0.2 * issued);

  Summary one;
  one.onlySm = 7;
  watched(kernel, one);
  EXPECT_EQ(one.rows.size(), 6);
  EXPECT_EQ(one.cyclesOf("issue"), issued / 132);

  Summary moment;
  moment.chosen = {all.calls[0] - 3000, all.calls[0] - 2900};
  watched(kernel, moment);
  EXPECT_THAT(moment.rows["SM 7: blocks"].cycles, ElementsAre(Pair("1 block", 100)));
}

TEST(GpuTimeline, ShowsOneRunOfAKernelThatRunsSeveralTimes) {
  for (const std::string fault : {"", "st.global.u32 [%out+4096], 0;"}) {
    TestKernel kernel = contested(looping(3, 2));
    kernel.body += fault;
    Executable executable = kernel.executable();
    executable.programs[0].unoptimized = edited(kernel, "%r0, 3;", "%r0, 9;").text();
    Summary summary;
    const sim::Outcome outcome = simulate(h100(), executable, {.timeline = &summary});
    EXPECT_EQ(outcome.verdict.hasError(), !fault.empty());
    EXPECT_THAT(summary.calls, ElementsAre(outcome.calls[0].profile.cycles));
  }
}

TEST(GpuTimeline, AndTheProfileAreOfTheOptimisedKernelIfAnErrorLetsTheRunEnd) {
  const TestKernel kernel = looping(3, 2);
  Executable executable = kernel.executable();
  executable.programs[0].unoptimized = edited(looping(9, 2), "[%mine], %r1", "[%out], %i").text();
  Summary summary;
  const sim::Outcome outcome = simulate(h100(), executable, {.timeline = &summary});
  EXPECT_EQ(outcome.verdict.findings.at(0).rule, "data-race");
  EXPECT_EQ(outcome.calls[0].profile.cycles, run(kernel).outcome.calls[0].profile.cycles);
  EXPECT_THAT(summary.calls, ElementsAre(outcome.calls[0].profile.cycles));
}

TEST(GpuTimeline, HasTheTensorCoreAndTheCopyEngineWhereTheyWork) {
  Summary summary;
  watched({.body = R"(
    mbarrier.init.shared.b64 [s+1016], 32;
    fence.proxy.async;
    bar.sync 0;
    setp.eq.u32 %p0, %t, 0;
    @%p0 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [%in], 256, [s+1016];
    mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%r1, %r2, %r3, %r4}, {%t, %t}, {%t}, {0, 0, 0, 0};
    st.global.u32 [%mine], %r1;)"},
          summary);
  EXPECT_THAT(summary.rows["SM 0: tensor core 0"].cycles, ElementsAre(Key("mma")));
  EXPECT_THAT(summary.rows["SM 0: copy engine"].cycles, ElementsAre(Key("load")));
  EXPECT_EQ(summary.rows["SM 0: copy engine"].bytes, 256);
  EXPECT_FALSE(summary.rows.contains("SM 0: tensor core 1"));
}

TEST(GpuTiles, AreAllSmsWithTheirSharedMemory) {
  TestKernel kernel = looping(5, 3);
  kernel.sharedBytes = 2048;
  const sim::CallOutcome call = run(kernel).outcome.calls[0];
  ASSERT_EQ(call.tiles.size(), h100().smCount);
  for (uint32_t sm = 0; sm < h100().smCount; ++sm) {
    const sim::TileLoad& tile = call.tiles[sm];
    EXPECT_EQ(tile.place, sim::TilePlace{sm});
    EXPECT_EQ(tile.busy > 0, sm < 3);
    EXPECT_LT(tile.busy, call.profile.cycles);
    EXPECT_EQ(tile.bytes, sm < 3 ? 3072 : 0);
    EXPECT_EQ(tile.capacity, 228 * 1024);
  }
}

TEST(GpuTiles, OfASampleAreTheTimedOnesAtFullLength) {
  Summary summary;
  const sim::CallOutcome call =
      simulate(h100(), looping(5, 100'000).executable(), {.values = false, .timeline = &summary}, 150'000)
          .calls[0];
  EXPECT_LT(call.tiles.size(), h100().smCount);
  EXPECT_NEAR(call.tiles.at(0).busy, call.profile.cycles, 0.1 * call.profile.cycles);
  EXPECT_THAT(summary.rows["device: launch"].cycles, Contains(Key("waves that were not timed")));
}

/// Says no to that question, counting from 1.
sim::Outcome interruptedAt(size_t question, const Executable& executable, std::vector<sim::Advance>& asked,
                           sim::Options options = {}) {
  asked.clear();
  options.proceed = [&](const sim::Advance& advance) {
    asked.push_back(advance);
    return asked.size() < question;
  };
  return simulate(h100(), executable, options, options.values ? std::nullopt : std::optional(kSampleBudget));
}

TEST(GpuProgress, RisesThroughEachCall) {
  Executable executable = looping(1, 4000, 32).executable();
  executable.calls.push_back(executable.calls[0]);
  std::vector<sim::Advance> asked;
  const sim::Outcome outcome = interruptedAt(SIZE_MAX, executable, asked);
  EXPECT_TRUE(outcome.finished && !outcome.interrupted);
  EXPECT_EQ(outcome.calls[1].profile.cycles, simulate(h100(), executable, {}).calls[1].profile.cycles);
  for (size_t i = 1; i < asked.size(); ++i) {
    EXPECT_LE(std::tuple(asked[i - 1].call, asked[i - 1].cycles, asked[i - 1].share),
              std::tuple(asked[i].call, asked[i].cycles, asked[i].share));
  }
  EXPECT_THAT(asked.back(), testing::FieldsAre(1, 2, testing::Le(outcome.calls[1].profile.cycles),
                                               testing::Optional(testing::Gt(0.5))));
}

TEST(GpuProgress, EndsAnEndlessKernelWithTheProfileSoFar) {
  std::vector<sim::Advance> asked;
  for (const size_t question : {1, 2, 9}) {
    Summary summary;
    const sim::Outcome outcome =
        interruptedAt(question, looping(0, 200).executable(), asked, {.timeline = &summary});
    EXPECT_EQ(asked.size(), question);
    EXPECT_TRUE(outcome.interrupted && !outcome.finished);
    EXPECT_TRUE(outcome.verdict.findings.empty());
    expectStallsToSum(outcome.calls.at(0).profile);
    EXPECT_THAT(summary.calls, ElementsAre(outcome.calls[0].profile.cycles));
  }
}

TEST(GpuProgress, EndsTheSearchForASample) {
  std::vector<sim::Advance> asked;
  const sim::Outcome outcome = interruptedAt(1, looping(0, 200).executable(), asked, {.values = false});
  EXPECT_EQ(asked.size(), 1);
  EXPECT_TRUE(outcome.interrupted);
  expectStallsToSum(outcome.calls.at(0).profile);
}

TEST(GpuProgress, InASecondRunLeavesTheFirstOnesResult) {
  const Executable executable = contested(looping(20, 100)).executable();
  std::vector<sim::Advance> asked;
  const sim::Outcome whole = interruptedAt(SIZE_MAX, executable, asked);
  const sim::Outcome outcome = interruptedAt(asked.size(), executable, asked);
  EXPECT_TRUE(outcome.interrupted && !outcome.finished);
  EXPECT_EQ(outcome.calls.at(0).profile.cycles, whole.calls[0].profile.cycles);
  EXPECT_THAT(outcome.verdict.notChecked, Contains(Field(&NotChecked::what, HasSubstr("later write"))));
}

}  // namespace
}  // namespace tilegauge::gpu
