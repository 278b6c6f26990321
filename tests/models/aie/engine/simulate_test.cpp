#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "isa/base/error.h"
#include "random_designs.h"

namespace tilegauge::aie {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::vector<int32_t> countingFrom(int32_t first, int64_t words) {
  std::vector<int32_t> values(words);
  std::iota(values.begin(), values.end(), first);
  return values;
}

RC_GTEST_PROP(AieSimulate, ValuesAreTheSameWhateverTheTiming, ()) {
  const Fanout design;
  const sim::Outcome outcome = design.rig.run(anyTiming());
  RC_ASSERT(findingsOf(outcome) == std::vector<std::string>());
  for (int32_t c = 0; c < design.cores; ++c)
    RC_ASSERT(wordsOf(outcome, "y" + std::to_string(c)) == countingFrom(c + 1, design.words));
}

RC_GTEST_PROP(AieSimulate, AnEstimateHasTheCyclesOfARunAndEachHasOneReason, ()) {
  const Fanout design;
  const Spec spec = anyTiming();
  const sim::CallOutcome run = design.rig.run(spec).calls.at(0);
  const sim::CallOutcome estimate = design.rig.run(spec, false).calls.at(0);
  RC_ASSERT(estimate.profile.cycles == run.profile.cycles);
  RC_ASSERT(estimate.profile.counters == run.profile.counters);
  RC_ASSERT(sumOf(run.profile.stalls) == run.profile.cycles);
  for (size_t i = 0; i < run.units.size(); ++i) {
    RC_ASSERT(run.units[i].busy + sumOf(run.units[i].stalls) == run.profile.cycles);
    RC_ASSERT(run.units[i].busy == estimate.units[i].busy);
  }
}

RC_GTEST_PROP(AieSimulate, TheRulesOnTasksDoNotDependOnTiming, ()) {
  Rig rig = throughACore(16);
  const int64_t tasks = upTo(8);
  const bool startsOutputFirst = upTo(2) == 1;
  const bool waitsForOutput = upTo(4) > 1;
  const size_t x = rig.input("x", 128 * tasks);
  const size_t y = rig.output("y", 128 * tasks);
  if (startsOutputFirst) rig.start(kOut, y, 0, 128 * tasks);
  for (int64_t i = 0; i < tasks; ++i) rig.start(kIn, x, 128 * i, 128);
  if (!startsOutputFirst) rig.start(kOut, y, 0, 128 * tasks);
  if (waitsForOutput) rig.await(kOut);

  std::vector<std::string> expected;
  if (tasks > 4) expected.emplace_back("aie.queue-depth");
  if (tasks > 5 && !startsOutputFirst) expected.emplace_back("aie.queue-overflow");
  if (!waitsForOutput) expected.emplace_back("aie.unfinished-transfer");
  std::vector<std::string> rules;
  for (const Finding& finding : rig.run(anyTiming(), upTo(2) == 1).verdict.findings)
    rules.push_back(finding.rule);
  RC_ASSERT(rules == expected);
}

RC_GTEST_PROP(AieSimulate, ABufferMayBeUpdatedInPlaceButNotAheadOfItsReader, ()) {
  const int64_t object = upTo(20, 2);
  const int64_t words = object * upTo(6, 2);
  const int64_t ahead = upTo(2) == 1 ? 0 : object;
  Rig rig = throughACore(object, upTo(2));
  const size_t x = rig.input("x", words + ahead);
  rig.start(kOut, x, ahead, words);
  rig.start(kIn, x, 0, words);
  rig.await(kOut);
  Spec spec = anyTiming();
  // The few words that a stream holds count as read together.
  spec.stream.bufferWords = 0;
  const sim::Outcome outcome = rig.run(spec);
  RC_ASSERT(outcome.verdict.hasError() == (ahead > 0));
  if (ahead == 0) RC_ASSERT(wordsOf(outcome, "x") == countingFrom(1, words));
}

TEST(AieSimulate, CallsShareHostBuffersFromTheirOffsets) {
  Rig first = throughACore(4);
  first.start(kIn, first.input("x", 8), 0, 8);
  first.start(kOut, first.output("y", 8), 0, 8);
  first.await(kOut);
  Rig second = throughACore(4);
  second.start(kIn, second.output("y", 4), 0, 4);
  second.design.hostBuffers[0].offsetBytes = 16;
  second.start(kOut, second.output("z", 6), 0, 4);
  second.await(kOut);
  first.buffers.insert(*second.buffers.find("z"));

  const std::vector calls = {first.configured(npu1()), second.configured(npu1())};
  const sim::Outcome outcome = simulate(npu1(), calls, first.buffers, {});
  EXPECT_THAT(findingsOf(outcome), IsEmpty());
  EXPECT_THAT(wordsOf(outcome, "z"), ElementsAre(6, 7, 8, 9, 0, 0));
  EXPECT_THAT(outcome.buffers.at("z").unwritten, ElementsAre(false, false, false, false, true, true));
}

TEST(AieSimulate, BoundsAreThoseOfTheBoundBufferInWholeWords) {
  Rig rig = throughACore(4);
  rig.start(kIn, rig.input("x", 4), 0, 4);
  rig.start(kOut, rig.output("y", 4), 0, 4);
  rig.await(kOut);
  rig.buffers["y"].type = {ElementType::I8, {13}};
  EXPECT_THAT(findingsOf(rig.run(npu1())), IsEmpty());
  rig.buffers["y"].type = {ElementType::I8, {12}};
  for (const bool hasValues : {true, false}) {
    EXPECT_THAT(
        findingsOf(rig.run(npu1(), hasValues)),
        ElementsAre(AllOf(StartsWith("out-of-bounds"), HasSubstr("0 to 15 of 'y', which has 12 bytes"))));
  }
  rig.buffers.clear();
  EXPECT_THAT(findingsOf(rig.run(npu1(), false)), IsEmpty());
  EXPECT_THROW(rig.run(npu1()), InputError);
}

/// As measured on a Strix (mlir-aie, docs/DeadlockModel.md): 8 words wait in the stream, and a ninth hangs.
TEST(AieSimulate, APacketThatDoesNotFitHoldsUpTheNext) {
  for (const int64_t surplus : {8, 9}) {
    Rig rig;
    const Rig::Pool kept = rig.pool(kCore, 1, 1);
    const Rig::Pool passed = rig.pool(kCore, 4, 1);
    rig.flow(kIn, {Rig::receiver(kCore, 0)}, 0);
    rig.flow(kIn, {Rig::receiver(kCore, 1)}, 1);
    rig.ring(Rig::receiver(kCore, 0), kept);
    rig.ring(Rig::receiver(kCore, 1), passed);
    rig.ring(Rig::sender(kCore), passed);
    rig.flow(Rig::sender(kCore), {kOut});
    const size_t x = rig.input("x", 16);
    rig.start(kIn, x, 0, 1 + surplus).packet = PacketHeader{0};
    rig.start(kIn, x, 12, 4).packet = PacketHeader{1};
    rig.start(kOut, rig.output("y", 4), 0, 4);
    rig.await(kOut);
    EXPECT_EQ(rig.run(npu1()).finished, surplus == 8);
  }
}

TEST(AieSimulate, PacketsMergeWholeAndMayKeepTheirHeaders) {
  Rig rig;
  const size_t x = rig.input("x", 64);
  for (const int32_t column : {0, 1}) {
    rig.flow(Rig::sender({column, 0}), {kOut}, 4 + column);
    rig.design.flows.back().keepsHeader = true;
    rig.start(Rig::sender({column, 0}), x, 32 * column, 20).packet = PacketHeader{4 + column, 1};
  }
  rig.start(kOut, rig.output("y", 42), 0, 42);
  rig.await(kOut);
  const std::vector<int32_t> y = wordsOf(rig.run(npu1()), "y");
  EXPECT_EQ(y[0], static_cast<int32_t>(0x80001004));
  EXPECT_EQ(std::vector(y.begin() + 1, y.begin() + 21), countingFrom(0, 20));
  EXPECT_EQ(y[21], static_cast<int32_t>(0x80201005));
  EXPECT_EQ(std::vector(y.begin() + 22, y.end()), countingFrom(32, 20));
}

/// Descriptors without locks, which pass a word from one tile to the next for ever.
void addPerpetualMotion(Rig& rig) {
  rig.flow(Rig::sender({3, 2}), {Rig::receiver({3, 3})});
  for (const ChannelId& channel : {Rig::sender({3, 2}), Rig::receiver({3, 3})}) {
    rig.ring(channel, rig.pool(channel.tile, 1, 1));
    rig.design.descriptors.back().acquire = rig.design.descriptors.back().release = std::nullopt;
  }
}

TEST(AieSimulate, ADeadlockIsFoundWhileOtherPartsRunForEver) {
  Rig rig = throughACore(16);
  addPerpetualMotion(rig);
  rig.start(kIn, rig.input("x", 12), 0, 12);
  rig.start(kOut, rig.output("y", 16), 0, 16);
  rig.await(kOut);
  EXPECT_THAT(findingsOf(rig.run(npu1(), false)),
              ElementsAre(AllOf(StartsWith("deadlock"), HasSubstr("received 12 of 16 words"))));
}

TEST(AieSimulate, ARunThatIsOnlyLongEndsAtTheStepLimit) {
  Rig rig = throughACore(1);
  rig.start(kIn, rig.input("x", 4096), 0, 4096);
  rig.start(kOut, rig.output("y", 4096), 0, 4096);
  rig.await(kOut);
  const Configuration configuration = rig.configured(npu1());
  EXPECT_THROW(simulate(npu1(), {&configuration, 1}, rig.buffers, {.stepLimit = 10000}), Unsupported);
}

}  // namespace
}  // namespace tilegauge::aie
