#include "sim/call_sequence.h"

#include <gmock/gmock.h>

#include "isa/base/error.h"

namespace tilegauge::sim {
namespace {

const Options kEstimate = {.values = false};

void finishes(const Progress&, Outcome& outcome) { outcome.calls.emplace_back(); }
void reachesALimit(const Progress&, Outcome&) { throw Unsupported({}, "a limit"); }

TEST(CallSequence, RunsNoCallAfterOneThatDidNotFinishAndSaysSo) {
  CallSequence calls(kEstimate);
  calls.run(2, {}, finishes);
  calls.run(1, {}, [](const Progress& progress, Outcome& outcome) {
    finishes(progress, outcome);
    outcome.finished = false;
  });
  calls.run(1, {}, reachesALimit);
  calls.run(0, {}, reachesALimit);
  EXPECT_EQ(std::move(calls).finish({}).verdict.notChecked.at(0).why, "it stopped in call 2 of 4");
}

TEST(CallSequence, ALaterCallThatBreaksARuleOutweighsAllThatRan) {
  for (const bool isRefused : {false, true}) {
    CallSequence calls(kEstimate);
    calls.run(2, {}, finishes);
    calls.run(1, {}, reachesALimit);
    if (isRefused) {
      calls.refuse();
      const Outcome outcome = std::move(calls).finish({});
      EXPECT_FALSE(outcome.finished);
      EXPECT_THAT(outcome.calls, testing::IsEmpty());
    } else {
      EXPECT_THROW(std::move(calls).finish({}), Unsupported);
    }
  }
}

}  // namespace
}  // namespace tilegauge::sim
