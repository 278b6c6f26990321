#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "isa/base/error.h"
#include "tests/models/ipu/functions.h"

namespace tilegauge::ipu {
namespace {

/// All of a run that a report shows.
std::string summaryOf(const Rig& rig, const sim::Options& options) {
  sim::Outcome outcome;
  try {
    outcome = rig.run(options);
  } catch (const Unsupported& error) {
    return fmt::format("limit: {}: {}", toString(error.where()), error.what());
  }
  std::string text;
  for (const Finding& finding : outcome.verdict.findings)
    text += fmt::format("{}: {} at {}\n", finding.rule, finding.message, linesOf(finding));
  const sim::CallOutcome& call = outcome.calls.at(0);
  text +=
      fmt::format("cycles: {} {} {}\n", call.profile.cycles, call.profile.counters, valuesOf(outcome, "y"));
  for (const sim::Stall& stall : call.profile.stalls)
    text += fmt::format("{} {}\n", stall.reason, stall.cycles);
  for (const sim::LineCycles& line : call.profile.lines)
    text += fmt::format("{} {}\n", toString(line.location), line.cycles);
  for (const sim::StepProfile& step : call.steps) text += fmt::format("{} {}\n", step.cycles, step.balance);
  return text;
}

/// Compute sets of uneven work. Some tiles may lack their inputs, or go out of bounds.
Rig anyProgram() {
  Rig rig;
  const auto tiles = static_cast<Tile>(between(2, 12));
  const uint32_t summer = addSummer(rig);
  const uint32_t x = spreadOver(rig, tiles, kSummed);
  const uint32_t y = spreadOver(rig, tiles, kSummed);
  std::vector<int32_t> numbers(tiles * kSummed);
  std::iota(numbers.begin(), numbers.end(), 1);
  const uint32_t input = rig.input("x", numbers);
  const int64_t odds = between(0, 1) == 0 ? 1000 : tiles;
  for (Tile tile = 0; tile < tiles; ++tile) {
    for (const uint32_t variable : {x, y}) {
      if (between(0, 2 * odds) > 0) rig.add(rig.copy(shardOf(input, tile), shardOf(variable, tile)));
    }
  }
  for (int64_t sets = between(1, 2); sets > 0; --sets) {
    ComputeSet set;
    for (Tile tile = 0; tile < tiles; ++tile) {
      const std::vector fields = {shardOf(x, tile), shardOf(y, tile)};
      const int64_t index = between(0, 2 * odds) == 0 ? kSummed : 0;
      set.vertices.push_back(between(0, 4) == 0 ? rig.vertex("add_inplace", tile, fields)
                                                : Vertex{summer, tile, fields, {between(0, 4000), index}});
    }
    rig.add(rig.step(Repeat{between(1, 2), {rig.step(set)}}));
  }
  rig.add(rig.copy(y, rig.host("y", tiles * kSummed)));
  return rig;
}

TEST(IpuThreads, ChangeNothingThatIsReported) {
  std::set<std::string> endings;
  EXPECT_TRUE(rc::check([&] {
    const Rig rig = anyProgram();
    sim::Options options = {.stepLimit = between(0, 3) == 0 ? between(1, 100'000) : 1'000'000'000UL};
    const std::string alone = summaryOf(rig, options);
    options.threads = between(2, 5);
    RC_ASSERT(summaryOf(rig, options) == alone);
    endings.insert(alone.substr(0, alone.find(':')));
  }));
  EXPECT_THAT(endings, testing::ElementsAre("cycles", "limit", "out-of-bounds", "uninitialized-read"));
}

TEST(IpuThreads, AFaultDoesNotWaitForLaterTiles) {
  Rig rig;
  const uint32_t summer = addSummer(rig);
  const uint32_t x = spreadOver(rig, 2, kSummed);
  const uint32_t y = spreadOver(rig, 2, kSummed);
  rig.add(rig.step(ComputeSet{{{summer, 0, {shardOf(x, 0), shardOf(y, 0)}, {1'000'000, kSummed}},
                               {summer, 1, {shardOf(x, 1), shardOf(y, 1)}, {int64_t{1} << 50, 0}}}}));
  EXPECT_THAT(rulesOf(rig.run({.stepLimit = UINT64_MAX, .threads = 2}).verdict),
              testing::ElementsAre("out-of-bounds"));
}

}  // namespace
}  // namespace tilegauge::ipu
