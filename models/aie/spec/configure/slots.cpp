#include "models/aie/spec/configure/slots.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "isa/aie/limits.h"
#include "isa/base/text.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::aie {
namespace {

/// A memory tile's DMA numbers the words and the locks of its west neighbour first, then its own.
int64_t windowOf(const Spec& spec, TileId tile, TileId other) {
  return spec.kindOf(tile) == TileKind::Memory ? other.column - tile.column + 1 : 0;
}

std::string_view parityOf(const Spec& spec, const ChannelId& channel) {
  if (spec.kindOf(channel.tile) != TileKind::Memory) return "";
  return channel.index % 2 == 0 ? " for its even channels" : " for its odd channels";
}

class SlotMaker {
 public:
  SlotMaker(Draft& draft, const Descriptor& descriptor, const SlotUser& user)
      : draft_(draft), descriptor_(descriptor), user_(user), tile_(user.channel.tile) {}

  Slot make() {
    Slot slot{.fields = {.isValid = false}, .memory = tile_, .location = descriptor_.location};
    const DmaSite site = siteOf(draft_.spec, user_.channel);
    auto encoded = encode(descriptor_, site);
    if (auto* violation = std::get_if<Violation>(&encoded)) {
      const std::string suggestion = suggestionFor(descriptor_, site, user_.runs);
      if (!suggestion.empty()) violation->message += "; " + suggestion;
      refuse(*violation);
      return slot;
    }
    slot.fields = std::get<BufferDescriptor>(encoded);
    if (descriptor_.buffer.isHost) {
      pointAtHost(slot);
    } else {
      pointAtTile(slot);
    }
    slot.acquire = descriptor_.acquire;
    slot.release = descriptor_.release;
    if (slot.acquire) slot.fields.acquire->id = lockIdOf(*slot.acquire);
    if (slot.release) slot.fields.release->id = lockIdOf(*slot.release);
    return slot;
  }

 private:
  void refuse(const Violation& violation, Severity severity = Severity::Error) {
    const auto name = draft_.design.channelNames.find(user_.channel);
    const bool isNamed = name != draft_.design.channelNames.end();
    draft_.report(violation.rule,
                  fmt::format("{}{}: {}", isNamed ? name->second.name + ", " : "", toString(user_.channel),
                              violation.message),
                  {descriptor_.location, user_.location}, severity);
  }

  void checkStart(std::string_view name, int64_t byte) {
    if (byte % kWordBytes == 0) return;
    refuse(
        {kAlignmentRule, fmt::format("{} starts at byte {} where a DMA needs a multiple of 4", name, byte)});
  }

  std::optional<Violation> overrunOf(const Slot& slot, std::string_view name, const TensorType& type) const {
    if (std::ranges::count(type.shape, kDynamicSize) != 0 || draft_.traceChannels.contains(user_.channel))
      return std::nullopt;
    const int64_t runs = user_.isEndless ? pattern::kUnbounded : std::max<int64_t>(user_.runs, 1);
    const int64_t bytes = std::min<uint64_t>(type.bytes(), pattern::kUnbounded);
    // No DMA could reach the end of a host buffer without the rest of its last word.
    const int64_t rest = descriptor_.buffer.isHost ? -bytes & (kWordBytes - 1) : 0;
    return checkBounds(descriptor_, slot.fields, runs, name, pattern::plus(bytes, rest));
  }

  void pointAtHost(Slot& slot) {
    const HostBuffer& buffer = draft_.design.hostBuffers[descriptor_.buffer.index];
    if (draft_.spec.kindOf(tile_) != TileKind::Shim) {
      refuse({kResourceRule, "the buffer is the host's, which only a shim tile's DMA reaches"});
      return;
    }
    slot.hostBuffer = descriptor_.buffer.index;
    const std::string name = buffer.name.empty() ? "the host buffer" : quote(buffer.name);
    checkStart(name, buffer.offsetBytes);
    std::optional<Violation> overrun = overrunOf(slot, name, buffer.type);
    if (!overrun) return;
    // Nothing holds a host to the declared type, and designs that pass on hardware understate it.
    const bool mayBeLarger = buffer.name.empty() && descriptor_.mayBeLinear && slot.fields.address >= 0;
    if (mayBeLarger) overrun->message += " by its type: the host must pass a larger buffer";
    refuse(*overrun, mayBeLarger ? Severity::Warning : Severity::Error);
  }

  void pointAtTile(Slot& slot) {
    const TileBuffer& buffer = draft_.design.buffers[descriptor_.buffer.index];
    if (!mayReach(draft_, user_.channel, buffer.tile, buffer.name, descriptor_.location, buffer.location))
      return;
    checkStart(buffer.name, *buffer.address);
    if (const auto overrun = overrunOf(slot, buffer.name, buffer.type)) refuse(*overrun);
    slot.buffer = descriptor_.buffer.index;
    slot.memory = buffer.tile;
    slot.word = *buffer.address / kWordBytes + slot.fields.address;
    slot.fields.address =
        windowOf(draft_.spec, tile_, buffer.tile) * (draft_.specOf(tile_).memoryBytes / kWordBytes) +
        slot.word;
  }

  int64_t lockIdOf(const LockUse& use) {
    const Lock& lock = draft_.design.locks[use.lock];
    if (!mayReach(draft_, user_.channel, lock.tile, lock.name, use.location, lock.location)) return 0;
    return pattern::plus(windowOf(draft_.spec, tile_, lock.tile) * draft_.specOf(tile_).locks, *lock.id);
  }

  Draft& draft_;
  const Descriptor& descriptor_;
  const SlotUser& user_;
  TileId tile_;
};

}  // namespace

SlotRange slotsOf(const Spec& spec, const ChannelId& channel) {
  const TileKind kind = spec.kindOf(channel.tile);
  const int32_t count = spec.of(kind).descriptors;
  if (kind != TileKind::Memory) return {0, count};
  return channel.index % 2 == 0 ? SlotRange{0, count / 2} : SlotRange{count / 2, count};
}

DmaSite siteOf(const Spec& spec, const ChannelId& channel) {
  return {spec.kindOf(channel.tile), channel.direction, spec.dma.maxBurstBytes};
}

bool mayUseSlot(Draft& draft, const ChannelId& channel, int64_t id, std::vector<Location> locations) {
  const SlotRange range = slotsOf(draft.spec, channel);
  if (id >= range.begin && id < range.end) return true;
  draft.report(kResourceRule,
               fmt::format("{} uses descriptor {} where a {} has descriptors {} to {}{}", toString(channel),
                           id, nameOf(draft.spec.kindOf(channel.tile)), range.begin, range.end - 1,
                           parityOf(draft.spec, channel)),
               std::move(locations));
  return false;
}

bool mayReach(Draft& draft, const ChannelId& channel, TileId other, std::string_view what,
              const Location& use, const Location& declared) {
  if (draft.spec.dmaReaches(channel, other)) return true;
  const bool isMemory = draft.spec.kindOf(channel.tile) == TileKind::Memory;
  draft.report(kResourceRule,
               fmt::format("{} uses {} on {}, where {}", toString(channel), what, draft.nameOf(other),
                           isMemory ? "channels 0 to 3 of a memory tile reach it and its east and west "
                                      "neighbours, and the others it alone"
                                    : "its DMA reaches only its own tile"),
               {use, noted(declared, std::string(what))});
  return false;
}

void checkRuns(Draft& draft, int64_t runs, const Location& location) {
  if (runs >= 1 && runs <= kMaxRuns) return;
  draft.report(kRangeRule,
               fmt::format("the task runs {} times (a repeat count of {}) where a queue allows 1 to {}", runs,
                           pattern::minus(runs, 1), kMaxRuns),
               {location});
}

void refuseFullPool(Draft& draft, const ChannelId& channel, std::string_view holders,
                    std::vector<Location> locations) {
  const SlotRange range = slotsOf(draft.spec, channel);
  draft.report(kResourceRule,
               fmt::format("no descriptor is left for {}: a {} has {}{}, and {}", toString(channel),
                           nameOf(draft.spec.kindOf(channel.tile)), range.end - range.begin,
                           parityOf(draft.spec, channel), holders),
               std::move(locations));
}

Chain chainFrom(const std::vector<Descriptor>& descriptors, size_t start) {
  if (!descriptors.at(start).next) return {{start}};
  Chain chain;
  std::unordered_set<size_t> met;
  std::optional<size_t> at = start;
  for (; at && met.insert(*at).second; at = descriptors.at(*at).next) chain.descriptors.push_back(*at);
  chain.isEndless = at.has_value();
  return chain;
}

Slot slotOf(Draft& draft, const Descriptor& descriptor, const SlotUser& user) {
  return SlotMaker(draft, descriptor, user).make();
}

}  // namespace tilegauge::aie
