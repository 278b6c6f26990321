#include "isa/aie/registers.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace tilegauge::aie {
namespace {

using Role = Register::Role;

// clang-format off
enum Name : uint8_t {
  Length, Address, AddressHigh, Burst, Valid, HasNext, Next, HasPacket, PacketId, PacketType,
  HasAcquire, AcquireId, AcquireValue, ReleaseId, ReleaseValue, IterationWrap, IterationStep, IterationCurrent,
  Wrap0, Wrap1, Wrap2, Wrap3, Step0, Step1, Step2, Step3,
  Before0, Before1, Before2, Before3, After0, After1, After2, After3, NameCount,
};
// clang-format on

struct Field {
  Name name;
  uint8_t word;
  uint8_t shift;
  uint8_t width;
};

struct Range {
  uint32_t begin;
  uint32_t end;
  Role role;
};

struct Layout {
  std::vector<Field> fields;
  uint32_t descriptorBase;
  uint32_t descriptors;
  uint32_t channelBase;
  uint32_t channels;
  uint32_t lockBase;
  uint32_t locks;
  std::vector<Range> others;
};

constexpr uint32_t kDescriptorBytes = 0x20;
constexpr uint32_t kChannelBytes = 8;
constexpr uint32_t kLockBytes = 0x10;
constexpr int kLowAddressBits = 30;

// clang-format off
const std::array<Layout, 3> kLayouts = {{
  {{{Length, 0, 0, 32},
    {Address, 1, 2, kLowAddressBits},
    {HasPacket, 2, 30, 1}, {PacketId, 2, 19, 5}, {PacketType, 2, 16, 3}, {AddressHigh, 2, 0, 16},
    {Wrap0, 3, 20, 10}, {Step0, 3, 0, 20},
    {Burst, 4, 30, 2}, {Wrap1, 4, 20, 10}, {Step1, 4, 0, 20},
    {Step2, 5, 0, 20},
    {IterationCurrent, 6, 26, 6}, {IterationWrap, 6, 20, 6}, {IterationStep, 6, 0, 20},
    {Next, 7, 27, 4}, {HasNext, 7, 26, 1}, {Valid, 7, 25, 1}, {ReleaseValue, 7, 18, 7}, {ReleaseId, 7, 13, 4},
    {HasAcquire, 7, 12, 1}, {AcquireValue, 7, 5, 7}, {AcquireId, 7, 0, 4}},
   0x1D000, 16, 0x1D200, 2, 0x14000, 16,
   {{0x14100, 0x14200, Role::Observation}, {0x1D220, 0x1D230, Role::Observation}, {0x1F000, 0x1F008, Role::Switch},
    {0x31000, 0x32000, Role::Observation}, {0x34000, 0x36000, Role::Observation}, {0x3F000, 0x3FF00, Role::Switch},
    {0x3FF00, 0x3FF08, Role::Observation}}},

  {{{HasPacket, 0, 31, 1}, {PacketType, 0, 28, 3}, {PacketId, 0, 23, 5}, {Length, 0, 0, 17},
    {Before0, 1, 26, 6}, {Next, 1, 20, 6}, {HasNext, 1, 19, 1}, {Address, 1, 0, 19},
    {Wrap0, 2, 17, 10}, {Step0, 2, 0, 17},
    {Before1, 3, 27, 5}, {Wrap1, 3, 17, 10}, {Step1, 3, 0, 17},
    {Before2, 4, 27, 4}, {Wrap2, 4, 17, 10}, {Step2, 4, 0, 17},
    {After2, 5, 28, 4}, {After1, 5, 23, 5}, {After0, 5, 17, 6}, {Step3, 5, 0, 17},
    {IterationCurrent, 6, 23, 6}, {IterationWrap, 6, 17, 6}, {IterationStep, 6, 0, 17},
    {Valid, 7, 31, 1}, {ReleaseValue, 7, 24, 7}, {ReleaseId, 7, 16, 8},
    {HasAcquire, 7, 15, 1}, {AcquireValue, 7, 8, 7}, {AcquireId, 7, 0, 8}},
   0xA0000, 48, 0xA0600, 6, 0xC0000, 64,
   {{0, 0x80000, Role::Data}, {0x91000, 0x92000, Role::Observation}, {0x94000, 0x95000, Role::Observation},
    {0xA0660, 0xA06A4, Role::Observation}, {0xB0000, 0xB0F00, Role::Switch}, {0xB0F00, 0xB0F08, Role::Observation},
    {0xC0400, 0xC0500, Role::Observation}}},

  {{{Address, 0, 14, 14}, {Length, 0, 0, 14},
    {HasPacket, 1, 30, 1}, {PacketId, 1, 19, 5}, {PacketType, 1, 16, 3},
    {Step1, 2, 13, 13}, {Step0, 2, 0, 13},
    {Wrap1, 3, 21, 8}, {Wrap0, 3, 13, 8}, {Step2, 3, 0, 13},
    {IterationCurrent, 4, 19, 6}, {IterationWrap, 4, 13, 6}, {IterationStep, 4, 0, 13},
    {Next, 5, 27, 4}, {HasNext, 5, 26, 1}, {Valid, 5, 25, 1}, {ReleaseValue, 5, 18, 7}, {ReleaseId, 5, 13, 4},
    {HasAcquire, 5, 12, 1}, {AcquireValue, 5, 5, 7}, {AcquireId, 5, 0, 4}},
   0x1D000, 16, 0x1DE00, 2, 0x1F000, 16,
   {{0, 0x10000, Role::Data}, {0x11000, 0x12000, Role::Observation}, {0x14000, 0x15000, Role::Observation},
    {0x1DF00, 0x1DF20, Role::Observation}, {0x1F100, 0x1F200, Role::Observation}, {0x20000, 0x24000, Role::Program},
    {0x31500, 0x31600, Role::Observation}, {0x32000, 0x32004, Role::CoreControl}, {0x34000, 0x35000, Role::Observation},
    {0x37500, 0x37600, Role::Observation}, {0x3F000, 0x3FF00, Role::Switch}, {0x3FF00, 0x3FF08, Role::Observation}}},
}};
// clang-format on

const Layout& layoutOf(TileKind kind) { return kLayouts.at(static_cast<size_t>(kind)); }

uint32_t maskOf(const Field& field) { return ~uint32_t{0} >> (32 - field.width); }

int64_t signedLockValue(int64_t bits) { return bits >= 64 ? bits - 128 : bits; }

}  // namespace

int32_t descriptorWordsOf(TileKind kind) { return layoutOf(kind).fields.back().word + 1; }

DescriptorWords toWords(const BufferDescriptor& fields, TileKind kind) {
  std::array<int64_t, NameCount> values{};
  const auto set = [&](Name first, std::initializer_list<int64_t> list) {
    std::ranges::copy(list, values.begin() + first);
  };
  const uint64_t burstBytes = fields.burstBytes == 0 ? 256 : fields.burstBytes;
  set(Length, {fields.length, fields.address, fields.address >> kLowAddressBits,
               std::countr_zero(burstBytes / 64), fields.isValid});
  if (fields.next) set(HasNext, {1, *fields.next});
  if (fields.packet) set(HasPacket, {1, fields.packet->id, fields.packet->type});
  if (fields.acquire) set(HasAcquire, {1, fields.acquire->id, fields.acquire->value});
  if (fields.release) set(ReleaseId, {fields.release->id, fields.release->value});
  set(IterationWrap, {fields.iterationWrap - 1, fields.iterationStep - 1, fields.iterationCurrent});
  for (size_t d = 0; d < fields.dimensions.size(); ++d) {
    values[Wrap0 + d] = fields.dimensions[d].wrap;
    values[Step0 + d] = fields.dimensions[d].step - 1;
    values[Before0 + d] = fields.dimensions[d].padBefore;
    values[After0 + d] = fields.dimensions[d].padAfter;
  }
  DescriptorWords words{};
  for (const Field& field : layoutOf(kind).fields)
    words[field.word] |= (static_cast<uint32_t>(values[field.name]) & maskOf(field)) << field.shift;
  return words;
}

BufferDescriptor fromWords(const DescriptorWords& words, TileKind kind) {
  std::array<int64_t, NameCount> values{};
  for (const Field& field : layoutOf(kind).fields)
    values[field.name] = (words[field.word] >> field.shift) & maskOf(field);
  BufferDescriptor fields{.address = values[Address] | values[AddressHigh] << kLowAddressBits,
                          .length = values[Length],
                          .iterationWrap = values[IterationWrap] + 1,
                          .iterationStep = values[IterationStep] + 1,
                          .iterationCurrent = values[IterationCurrent],
                          .burstBytes = kind == TileKind::Shim ? 64 << values[Burst] : 0,
                          .isValid = values[Valid] != 0};
  for (size_t d = 0; d < fields.dimensions.size(); ++d)
    fields.dimensions[d] = {values[Wrap0 + d], values[Step0 + d] + 1, values[Before0 + d],
                            values[After0 + d]};
  if (values[HasNext] != 0) fields.next = values[Next];
  if (values[HasPacket] != 0) fields.packet = {values[PacketId], values[PacketType]};
  if (values[HasAcquire] != 0) fields.acquire = {values[AcquireId], signedLockValue(values[AcquireValue])};
  if (values[ReleaseValue] != 0) fields.release = {values[ReleaseId], signedLockValue(values[ReleaseValue])};
  return fields;
}

uint32_t toWord(const QueueEntry& entry) {
  return entry.descriptor | (entry.runs - 1) << 16 | uint32_t{entry.issuesToken} << 31;
}

QueueEntry queueEntryOf(uint32_t word, TileKind kind) {
  return {word & (std::bit_ceil(layoutOf(kind).descriptors) - 1), (word >> 16 & 0xFF) + 1, word >> 31 != 0};
}

Register registerAt(TileKind kind, uint32_t offset) {
  const Layout& layout = layoutOf(kind);
  if (offset % kWordBytes != 0) return {};
  if (const uint32_t at = offset - layout.descriptorBase; at < layout.descriptors * kDescriptorBytes) {
    return {Role::Descriptor, static_cast<int32_t>(at / kDescriptorBytes),
            static_cast<int32_t>(at % kDescriptorBytes / kWordBytes)};
  }
  if (const uint32_t at = offset - layout.channelBase; at < 2 * layout.channels * kChannelBytes) {
    const uint32_t channel = at / kChannelBytes;
    return {.role = at % kChannelBytes == 0 ? Role::ChannelControl : Role::Queue,
            .index = static_cast<int32_t>(channel % layout.channels),
            .direction = channel < layout.channels ? Direction::S2MM : Direction::MM2S};
  }
  if (const uint32_t at = offset - layout.lockBase; at < layout.locks * kLockBytes && at % kLockBytes == 0)
    return {Role::Lock, static_cast<int32_t>(at / kLockBytes)};
  for (const Range& range : layout.others) {
    if (offset >= range.begin && offset < range.end) return {range.role};
  }
  return {};
}

uint32_t offsetOf(TileKind kind, const Register& target) {
  const Layout& layout = layoutOf(kind);
  if (target.role == Role::Descriptor)
    return layout.descriptorBase + target.index * kDescriptorBytes + target.word * kWordBytes;
  if (target.role == Role::Lock) return layout.lockBase + target.index * kLockBytes;
  const uint32_t channel = target.index + (target.direction == Direction::MM2S ? layout.channels : 0);
  return layout.channelBase + channel * kChannelBytes + (target.role == Role::Queue ? kWordBytes : 0);
}

}  // namespace tilegauge::aie
