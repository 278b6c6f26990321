#include "isa/aie/registers.h"
#include "isa/base/error.h"
#include "tests/models/aie/spec/designs.h"

namespace tilegauge::aie::test {
namespace {

using sequence::AwaitTask;
using sequence::FreeTask;
using sequence::StartTask;
using sequence::WriteWords;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr ChannelId kOut{kShim, Direction::MM2S, 0};

/// Line 1 is a flow from `kOut`. The host has one buffer of 64 words.
struct Sequence : testing::Test, Sketch {
  Sequence() {
    design.hostBuffers.push_back({.name = "x", .type = {ElementType::I32, {64}}});
    flow({kShim, Bundle::Dma, 0}, {kMemory, Bundle::Dma, 0});
  }

  void task(std::optional<int64_t> id = {}, bool issuesToken = true, int64_t length = 64) {
    const Descriptor descriptor{.buffer = {true, 0},
                                .length = length,
                                .mayBeLinear = true,
                                .id = id,
                                .location = {"d.mlir", line + 1, 1}};
    step(sequence::ConfigureTask{kOut, {descriptor}, 1, issuesToken});
  }

  template <typename Action>
  std::vector<Action> all(const std::string& machine = "npu1") const {
    std::vector<Action> actions;
    for (const controller::Instruction& instruction : configured(machine).instructions) {
      if (const auto* action = std::get_if<Action>(&instruction.action)) actions.push_back(*action);
    }
    return actions;
  }
};

TEST_F(Sequence, ATaskCostsTheWritesThatItStandsFor) {
  task();
  step(StartTask{0});
  step(AwaitTask{0});
  std::vector<uint64_t> cycles;
  for (const auto& instruction : configured().instructions) cycles.push_back(instruction.cycles);
  const ControllerSpec costs = specOf("npu1").controller;
  EXPECT_THAT(cycles, ElementsAre(203 + costs.patchCycles, 100 + 210, costs.syncCycles, 0));
  EXPECT_TRUE(configured().isComplete);
}

TEST_F(Sequence, SlotsComeBackByAwaitAndFree) {
  for (int i = 0; i < 16; ++i) task();
  step(StartTask{9});
  step(AwaitTask{9});
  step(FreeTask{3});
  task();
  task();
  const auto writes = all<controller::WriteSlot>();
  EXPECT_EQ(writes[16].id, 3);
  EXPECT_EQ(writes[17].id, 9);
  task();
  task();
  EXPECT_THAT(findings(),
              isOnly("23 aie.resource", "16 are held by tasks that have not been awaited or freed"));
}

TEST_F(Sequence, AChosenSlotMayBeReusedOnceItsTaskHasStarted) {
  task(7);
  step(StartTask{0});
  task(7);
  EXPECT_THAT(findings(), IsEmpty());
  step(StartTask{0});
  EXPECT_THAT(findings(), isOnly("5 aie.descriptor-reuse", "written over"));
  design.sequence->pop_back();
  task(7);
  EXPECT_THAT(findings(), isOnly("6 aie.resource", "neither started nor freed"));
}

TEST_F(Sequence, AnAwaitNeedsAToken) {
  task({}, false);
  step(AwaitTask{0});
  EXPECT_THAT(findings(), isOnly("3 invalid-ir", "issue_token"));
}

TEST_F(Sequence, EachAwaitNeedsAStartAndATaskIsFreedOnce) {
  task();
  step(StartTask{0});
  step(AwaitTask{0});
  step(FreeTask{0});
  EXPECT_THAT(findings(), IsEmpty());
  step(AwaitTask{0});
  step(FreeTask{0});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("6 deadlock"), HasSubstr("7 invalid-ir")));
}

TEST_F(Sequence, AnUnrolledOpIsBlamedOnce) {
  for (size_t i = 0; i < 3; ++i) {
    line = 1;
    task({}, true, 65 + i);
  }
  EXPECT_THAT(findings(), isOnly("2 out-of-bounds", "element 64 of 'x'"));
}

TEST_F(Sequence, AnArgumentThatIsNotBoundMayBeLargerThanItsType) {
  task({}, true, 65);
  EXPECT_TRUE(configured().verdict.hasError());
  design.hostBuffers[0].name.clear();
  EXPECT_FALSE(configured().verdict.hasError());
  EXPECT_THAT(findings(), isOnly("2 out-of-bounds", "the host must pass a larger buffer"));
}

TEST_F(Sequence, APushNeedsItsSlotAndAtMost256Runs) {
  step(sequence::PushQueue{kOut, 15, 256});
  EXPECT_THAT(findings(), IsEmpty());
  step(sequence::PushQueue{kOut, 16, 1});
  step(sequence::PushQueue{kOut, 0, 257});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("3 aie.resource"), HasSubstr("4 aie.dma-range")));
}

TEST_F(Sequence, AMaskedWriteChangesOneFieldOfATasksDescriptor) {
  task(2);
  step(WriteWords{kShim, 0x1D040, {}, {0xFF10}, 0xFF});
  const Slot slot = *all<controller::WriteSlot>().at(1).slot;
  EXPECT_EQ(slot.fields.length, 0x10);
  EXPECT_EQ(slot.hostBuffer, 0);
  EXPECT_TRUE(slot.fields.isValid);
}

TEST_F(Sequence, ABlockAPatchAndAQueueWriteAreATask) {
  const DescriptorWords words = toWords({.length = 8}, TileKind::Shim);
  step(WriteWords{kShim, 0x1D020, {}, {words.begin(), words.end()}});
  step(sequence::PatchAddress{kShim, 0x1D024, 0, 32});
  step(WriteWords{kShim, 0x1D214, {}, {toWord({1, 3, true})}});
  const auto writes = all<controller::WriteSlot>();
  ASSERT_EQ(writes.size(), 2);
  EXPECT_FALSE(writes[0].slot->hostBuffer);
  EXPECT_EQ(writes[1].slot->hostBuffer, 0);
  EXPECT_EQ(writes[1].slot->fields.address, 8);
  EXPECT_THAT(all<controller::Push>(), ElementsAre(testing::FieldsAre(kOut, 1, 3, true)));
}

TEST_F(Sequence, RegistersNumberAMemoryTilesNeighboursFromTheWest) {
  const size_t own = lock({1, 1}, 1);
  step(sequence::WriteDescriptor{{1, 1}, 0, {.address = 5, .acquire = {{65, -2}}, .release = {{128, 1}}}});
  const Slot slot = *all<controller::WriteSlot>("npu2").at(0).slot;
  EXPECT_EQ(slot.memory, kMemory);
  EXPECT_EQ(slot.word, 5);
  EXPECT_THAT(*slot.acquire, testing::FieldsAre(own, LockAction::AcquireGreaterEqual, 2, testing::_));
  EXPECT_EQ(configured("npu2").design.locks.at(slot.release->lock).tile, (TileId{2, 1}));
  EXPECT_EQ(all<controller::WriteSlot>("npu1").at(0).slot->memory, (TileId{1, 1}));
}

TEST_F(Sequence, AWrittenDescriptorIsJudgedWhenItIsPushed) {
  step(sequence::WriteDescriptor{kMemory, 0, {.acquire = {{1, -1}}}});
  EXPECT_THAT(findings(), IsEmpty());
  step(sequence::PushQueue{{kMemory}, 0});
  EXPECT_THAT(findings(), isOnly("2 aie.resource", "no lock with id 1; the tile's own start at 64"));
}

TEST_F(Sequence, WritesReachMemoryLocksAndChannels) {
  const size_t rtp = buffer(kCore, 8, 2048);
  step(WriteWords{{}, 4, rtp, {7}, 0xF});
  step(WriteWords{kCore, 0x1F030, {}, {2}});
  step(WriteWords{kCore, 0x1DE10, {}, {kChannelReset}, kChannelReset});
  step(WriteWords{kCore, 0x340D0, {}, {1}});
  EXPECT_THAT(all<controller::WriteMemory>(),
              ElementsAre(testing::FieldsAre(kCore, 2052, ElementsAre(7), 0xF)));
  EXPECT_THAT(all<controller::SetLock>(), ElementsAre(testing::FieldsAre(0, 2)));
  EXPECT_EQ(configured().design.locks.at(0).id, 3);
  EXPECT_EQ(all<controller::ResetChannel>().size(), 1);
  EXPECT_EQ(all<controller::Nothing>().size(), 1);
  step(WriteWords{{}, 4, rtp, {7, 8}});
  EXPECT_THAT(findings(), isOnly("7 out-of-bounds", "byte 11 of b0, which has 8"));
}

TEST_F(Sequence, ReroutingASwitchHasNoVerdict) {
  step(WriteWords{kCore, 0x3F000, {}, {1}});
  EXPECT_THAT([&] { configured(); }, ThrowsMessage<Unsupported>(HasSubstr("reroutes a stream switch")));
}

TEST_F(Sequence, AChannelOfTracesIsLeftUnchecked) {
  flow({kCore, Bundle::Trace, 0}, {kShim, Bundle::Dma, 1}, 1);
  step(sequence::PushQueue{{kShim, Direction::S2MM, 1}, 15});
  EXPECT_THAT(all<controller::Push>(), IsEmpty());
  EXPECT_THAT(configured().verdict.notChecked, ElementsAre(Field(&NotChecked::what, HasSubstr("S2MM 1"))));
}

TEST_F(Sequence, WithoutTheCoreThatADmaWaitsForItIsAFragment) {
  ring({kCore, Direction::MM2S, 0}, buffer(kCore, 4));
  design.descriptors[0].acquire = {lock(kCore), LockAction::AcquireGreaterEqual, 1};
  task();
  EXPECT_FALSE(configured().isComplete);
  design.locks[0].initial = 1;
  EXPECT_TRUE(configured().isComplete);
  design.locks[0].initial = 0;
  step(sequence::SetLock{0, 1});
  EXPECT_TRUE(configured().isComplete);
}

TEST_F(Sequence, AFragmentIsNoError) {
  EXPECT_THAT(configured().verdict.notChecked,
              ElementsAre(Field(&NotChecked::why, HasSubstr("no runtime sequence"))));
  task();
  step(StartTask{0});
  design.flows.clear();
  EXPECT_FALSE(configured().isComplete);
  EXPECT_THAT(findings(), IsEmpty());
}

}  // namespace
}  // namespace tilegauge::aie::test
