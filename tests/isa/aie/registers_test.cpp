#include "isa/aie/registers.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "isa/aie/limits.h"

namespace tilegauge::aie {
namespace {

using enum TileKind;
using Role = Register::Role;
using testing::ElementsAre;

BufferDescriptor sample() {
  return {.address = 0x101,
          .length = 0x60,
          .dimensions = {{{4, 2}, {3, 0x11}, {0, 0x101}}},
          .iterationWrap = 6,
          .iterationStep = 0x201,
          .iterationCurrent = 1,
          .acquire = {{2, -1}},
          .release = {{3, 1}},
          .packet = {{9, 5}},
          .next = 7};
}

TEST(Registers, HoldEachFieldWhereTheManualSays) {
  EXPECT_THAT(toWords(sample(), Shim),
              ElementsAre(0x60, 0x404, 0x404D0000, 0x400001, 0x80300010, 0x100, 0x4500200, 0x3E047FE2));
  EXPECT_THAT(toWords(sample(), Memory),
              ElementsAre(0xD4800060, 0x780101, 0x80001, 0x60010, 0x100, 0, 0x8A0200, 0x8103FF02));
  EXPECT_THAT(toWords(sample(), Core),
              ElementsAre(0x404060, 0x404D0000, 0x20001, 0x608100, 0x8A200, 0x3E047FE2, 0, 0));
  EXPECT_EQ(toWord({.descriptor = 5, .runs = 256, .issuesToken = true}), 0x80FF0005);
  EXPECT_EQ(queueEntryOf(0x80FF002F, Memory), (QueueEntry{47, 256, true}));
  EXPECT_EQ(queueEntryOf(0x2F, Core), (QueueEntry{15, 1, false}));
}

RC_GTEST_PROP(AnyWords, DecodeToFieldsThatEncodeAlike, (const DescriptorWords& words)) {
  const TileKind kind = *rc::gen::element(Shim, Memory, Core);
  const BufferDescriptor fields = fromWords(words, kind);
  RC_ASSERT(fromWords(toWords(fields, kind), kind) == fields);
}

TEST(Registers, AreAsWideAsTheLimits) {
  DescriptorWords ones;
  ones.fill(~0U);
  for (const TileKind kind : {Shim, Memory, Core}) {
    const BufferDescriptor most = fromWords(ones, kind);
    const DescriptorLimits limits = limitsOf(kind);
    EXPECT_EQ(most.length, limits.maxLength);
    EXPECT_EQ(most.iterationWrap, kMaxIterationWrap);
    EXPECT_EQ(most.iterationStep, limits.maxStep);
    for (int32_t d = 0; d < limits.dimensions; ++d) {
      const int64_t wrap = d + 1 < limits.dimensions ? limits.maxWrap : 0;
      EXPECT_EQ(most.dimensions[d], (BufferDescriptor::Dimension{wrap, limits.maxStep, limits.maxPadding[d],
                                                                 limits.maxPadding[d]}));
    }
  }
}

TEST(Registers, AreFoundByOffsetAndBack) {
  struct Row {
    TileKind kind;
    uint32_t offset;
    Register target;
  };
  for (const auto& [kind, offset, target] :
       {Row{Shim, 0x1D024, {Role::Descriptor, 1, 1}}, Row{Memory, 0xA05FC, {Role::Descriptor, 47, 7}},
        Row{Shim, 0x1D214, {Role::Queue, 0, 0, Direction::MM2S}}, Row{Memory, 0xA062C, {Role::Queue, 5}},
        Row{Core, 0x1DE18, {Role::ChannelControl, 1, 0, Direction::MM2S}},
        Row{Shim, 0x14010, {Role::Lock, 1}}, Row{Memory, 0xC03F0, {Role::Lock, 63}},
        Row{Core, 0x1F000, {Role::Lock}}}) {
    EXPECT_EQ(registerAt(kind, offset), target) << offset;
    EXPECT_EQ(offsetOf(kind, target), offset);
  }
  EXPECT_EQ(registerAt(Core, 0x340D0).role, Role::Observation);
  EXPECT_EQ(registerAt(Shim, 0x1F000).role, Role::Switch);
  EXPECT_EQ(registerAt(Memory, 0x1F000).role, Role::Data);
}

}  // namespace
}  // namespace tilegauge::aie
