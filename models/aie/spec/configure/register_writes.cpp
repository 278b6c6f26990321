#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "isa/aie/limits.h"
#include "models/aie/spec/configure/controller.h"

namespace tilegauge::aie {
namespace {

using Role = Register::Role;

constexpr uint32_t kAllBits = ~uint32_t{0};
constexpr uint32_t kCoreEnable = 1;

/// Turns the numbers in a slot's fields into the design's memory and locks.
std::optional<Violation> resolve(Draft& draft, TileId tile, Slot& slot) {
  const Spec& spec = draft.spec;
  const TileKind kind = spec.kindOf(tile);
  // A memory tile numbers its west neighbour's first, then its own, then its east neighbour's.
  const auto ownerOf = [&](int64_t window) -> std::optional<TileId> {
    const TileId owner{static_cast<int32_t>(tile.column + window - (kind == TileKind::Memory ? 1 : 0)),
                       tile.row};
    return spec.dmaReaches({tile}, owner) ? std::optional(owner) : std::nullopt;
  };

  if (kind != TileKind::Shim) {
    const int64_t words = spec.of(kind).memoryBytes / kWordBytes;
    const int64_t window = slot.fields.address / words;
    const auto owner = window == 0 && (spec.ownMemoryFromZero || tile.column == 0) ? tile : ownerOf(window);
    if (!owner) {
      return Violation{kBoundsRule, fmt::format("the address, word {}, is in no memory that it reaches",
                                                slot.fields.address)};
    }
    slot.memory = *owner;
    slot.word = slot.fields.address % words;
  }

  const int64_t locks = spec.of(kind).locks;
  for (const bool isRelease : {false, true}) {
    const auto& field = isRelease ? slot.fields.release : slot.fields.acquire;
    if (!field) continue;
    const auto owner = ownerOf(field->id / locks);
    if (!owner) {
      return Violation{kResourceRule, fmt::format("it reaches no lock with id {}; the tile's own start at {}",
                                                  field->id, kind == TileKind::Memory ? locks : 0)};
    }
    const size_t lock = draft.lockAt(*owner, field->id % locks, slot.location);
    if (isRelease) {
      slot.release = {lock, LockAction::Release, field->value, slot.location};
    } else {
      slot.acquire = {lock, field->value < 0 ? LockAction::AcquireGreaterEqual : LockAction::Acquire,
                      std::abs(field->value), slot.location};
    }
  }
  return std::nullopt;
}

/// The fields that `checkFields` leaves out, against what their registers keep of them.
std::optional<Violation> checkWidths(const BufferDescriptor& written, const BufferDescriptor& kept) {
  const auto cut = [](std::string_view field, int64_t value, int64_t left) {
    return Violation{kRangeRule,
                     fmt::format("{} is {}, which its field would cut to {}", field, value, left)};
  };
  if (written.address != kept.address) return cut("the address in words", written.address, kept.address);
  if (kept.acquire && written.acquire->id != kept.acquire->id)
    return cut("the id of the lock to acquire", written.acquire->id, kept.acquire->id);
  if (kept.release && written.release->id != kept.release->id)
    return cut("the id of the lock to release", written.release->id, kept.release->id);
  return std::nullopt;
}

std::string_view effectOf(Role role) {
  switch (role) {
    case Role::ChannelControl: return "pauses a channel, or sets its order, compression or end of packet";
    case Role::Queue:
    case Role::Lock: return "changes only some bits of a queue or a lock";
    case Role::CoreControl: return "stops or resets a core";
    case Role::Program: return "changes a core's program";
    case Role::Switch: return "reroutes a stream switch";
    default: return "is to a register of no known kind";
  }
}

}  // namespace

void ControllerCode::refuseUnmodelled(const std::string& message) {
  if (!draft_.unsupported) draft_.unsupported.emplace(*location_, message + ", which is not modelled");
}

bool ControllerCode::hasSlot(TileId tile, int64_t id) {
  if (!draft_.hasDma(tile, *location_)) return false;
  const int32_t count = draft_.specOf(tile).descriptors;
  if (id >= 0 && id < count) return true;
  draft_.report(kResourceRule,
                fmt::format("a write to descriptor {} where {} has descriptors 0 to {}", id,
                            draft_.nameOf(tile), count - 1),
                {*location_});
  return false;
}

DescriptorWords& ControllerCode::wordsOf(TileId tile, int32_t id) {
  const auto [entry, isNew] = shadows_.try_emplace({tile, id});
  Shadow& shadow = entry->second;
  if (!shadow.words) {
    BufferDescriptor& fields = shadow.slot.fields;
    if (fields.burstBytes == 0) fields.burstBytes = draft_.spec.dma.maxBurstBytes;
    shadow.words = isNew ? DescriptorWords{} : toWords(fields, draft_.spec.kindOf(tile));
  }
  return *shadow.words;
}

void ControllerCode::commit(TileId tile, int32_t id) {
  Shadow& shadow = shadows_.at({tile, id});
  Slot slot{.fields = fromWords(*shadow.words, draft_.spec.kindOf(tile)),
            .hostBuffer = shadow.slot.hostBuffer,
            .memory = tile,
            .location = *location_};
  slot.fields.padValue = shadow.slot.fields.padValue;
  shadow.violation = resolve(draft_, tile, slot);
  if (shadow.violation) slot.fields.isValid = false;
  shadow.slot = slot;
  emit(controller::WriteSlot{tile, id, std::make_shared<const Slot>(std::move(slot))});
}

void ControllerCode::run(const sequence::WriteDescriptor& write) {
  if (!hasSlot(write.tile, write.id)) return;
  const DmaSite site = siteOf(draft_.spec, {write.tile, Direction::MM2S});
  BufferDescriptor fields = write.fields;
  if (const auto violation = checkFields(fields, site)) {
    draft_.report(violation->rule, violation->message, {*location_});
    return;
  }
  if (fields.next && !hasSlot(write.tile, *fields.next)) return;
  if (fields.burstBytes == 0) fields.burstBytes = site.maxBurstBytes;
  const DescriptorWords words = toWords(fields, site.kind);
  if (const auto violation = checkWidths(fields, fromWords(words, site.kind))) {
    draft_.report(violation->rule, violation->message, {*location_});
    return;
  }
  const auto id = static_cast<int32_t>(write.id);
  shadows_[{write.tile, id}] = {.words = words};
  spendOnBlock(descriptorWordsOf(site.kind));
  commit(write.tile, id);
}

void ControllerCode::run(const sequence::PatchAddress& patch) {
  if (!draft_.hasTile(patch.tile, *location_)) return;
  cycles_ += costs_.patchCycles;
  const TileKind kind = draft_.spec.kindOf(patch.tile);
  const Register target = registerAt(kind, patch.offset);
  if (kind != TileKind::Shim || target.role != Role::Descriptor || target.word != kShimAddressWord) {
    refuseUnmodelled(
        fmt::format("a host address goes to {:#x} of {}, and not to the address of a shim's descriptor",
                    patch.offset, draft_.nameOf(patch.tile)));
    return;
  }
  if (!hasSlot(patch.tile, target.index)) return;
  if (patch.plusBytes < 0 || patch.plusBytes % kWordBytes != 0) {
    draft_.report(patch.plusBytes < 0 ? kBoundsRule : kAlignmentRule,
                  fmt::format("the offset is {} bytes where a DMA needs a multiple of 4 inside the buffer",
                              patch.plusBytes),
                  {*location_});
  }
  DescriptorWords& words = wordsOf(patch.tile, target.index);
  BufferDescriptor fields = fromWords(words, kind);
  fields.address = patch.plusBytes / kWordBytes;
  words = toWords(fields, kind);
  shadows_.at({patch.tile, target.index}).slot.hostBuffer = patch.hostBuffer;
  commit(patch.tile, target.index);
}

void ControllerCode::run(const sequence::WriteWords& write) {
  if (write.mask) {
    cycles_ += costs_.maskWriteCycles * write.words.size();
  } else {
    spendOnBlock(write.words.size());
  }
  if (write.buffer) {
    const TileBuffer& buffer = draft_.design.buffers[*write.buffer];
    const uint64_t end = write.offset + write.words.size() * kWordBytes;
    if (end - std::min<uint64_t>(end, kWordBytes - 1) > buffer.type.bytes()) {
      draft_.report(kBoundsRule,
                    fmt::format("the write reaches byte {} of {}, which has {}", end - 1, buffer.name,
                                buffer.type.bytes()),
                    {*location_, noted(buffer.location, buffer.name)});
      return;
    }
    writeMemory(buffer.tile, *buffer.address + write.offset, write);
    return;
  }
  if (!draft_.hasTile(write.tile, *location_)) return;
  const TileKind kind = draft_.spec.kindOf(write.tile);
  if (registerAt(kind, write.offset).role == Role::Data) {
    writeMemory(write.tile, write.offset, write);
    return;
  }
  const uint32_t mask = write.mask.value_or(kAllBits);
  for (size_t i = 0; i < write.words.size(); ++i) {
    const uint32_t offset = write.offset + i * kWordBytes;
    const Register target = registerAt(kind, offset);
    if (target.role != Role::Descriptor) {
      writeRegister(write.tile, offset, write.words[i], mask);
      continue;
    }
    if (!hasSlot(write.tile, target.index)) return;
    DescriptorWords& words = wordsOf(write.tile, target.index);
    words[target.word] = (words[target.word] & ~mask) | (write.words[i] & mask);
    if (target.word == kShimAddressWord) shadows_.at({write.tile, target.index}).slot.hostBuffer.reset();
    if (i + 1 == write.words.size() || target.word + 1 == std::ssize(words)) commit(write.tile, target.index);
  }
  if (cycles_ > 0) emit(controller::Nothing{});
}

void ControllerCode::writeMemory(TileId tile, int64_t address, const sequence::WriteWords& write) {
  const int64_t end = address + std::ssize(write.words) * kWordBytes;
  const int64_t capacity = draft_.specOf(tile).memoryBytes;
  if (end > capacity) {
    draft_.report(
        kBoundsRule,
        fmt::format("the write reaches byte {} of {}, which has {}", end - 1, draft_.nameOf(tile), capacity),
        {*location_});
    return;
  }
  emit(controller::WriteMemory{tile, address, write.words, write.mask.value_or(kAllBits)});
}

void ControllerCode::writeRegister(TileId tile, uint32_t offset, uint32_t value, uint32_t mask) {
  const TileKind kind = draft_.spec.kindOf(tile);
  const Register target = registerAt(kind, offset);
  const ChannelId channel{tile, target.direction, target.index};
  value &= mask;
  switch (target.role) {
    case Role::Observation: return;
    case Role::Queue:
      if (mask != kAllBits) break;
      enqueue(channel, queueEntryOf(value, kind));
      return;
    case Role::Lock:
      if ((mask & kMaxLockValue) != kMaxLockValue || target.index >= draft_.specOf(tile).locks) break;
      setLock(draft_.lockAt(tile, target.index, *location_), value & kMaxLockValue);
      return;
    case Role::ChannelControl:
      if ((value & ~kControllerId & ~(kind == TileKind::Shim ? 0 : kChannelReset)) != 0) break;
      if (draft_.hasChannel(channel, *location_) && (value & kChannelReset) != 0)
        emit(controller::ResetChannel{channel});
      return;
    case Role::CoreControl:
      if (value == (kCoreEnable & mask)) return;
      break;
    default: break;
  }
  refuseUnmodelled(
      fmt::format("the write to {:#x} of {} {}", offset, draft_.nameOf(tile), effectOf(target.role)));
}

}  // namespace tilegauge::aie
