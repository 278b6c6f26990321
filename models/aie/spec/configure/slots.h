#pragma once

#include <optional>

#include "isa/aie/encode.h"
#include "models/aie/spec/configure/draft.h"

// What static tasks and those of the sequence have in common.
namespace tilegauge::aie {

/// The descriptor slots from `begin` up to `end`.
struct SlotRange {
  int32_t begin = 0;
  int32_t end = 0;
};

SlotRange slotsOf(const Spec& spec, const ChannelId& channel);
DmaSite siteOf(const Spec& spec, const ChannelId& channel);

/// Each reports what is wrong, at its first location.
bool mayUseSlot(Draft& draft, const ChannelId& channel, int64_t id, std::vector<Location> locations);
bool mayReach(Draft& draft, const ChannelId& channel, TileId other, std::string_view what,
              const Location& use, const Location& declared);
void checkRuns(Draft& draft, int64_t runs, const Location& location);
void refuseFullPool(Draft& draft, const ChannelId& channel, std::string_view holders,
                    std::vector<Location> locations);

/// The task that runs a descriptor.
struct SlotUser {
  ChannelId channel;
  int64_t runs = 1;
  /// Its chain leads back into itself.
  bool isEndless = false;
  const Location& location;
};

/// The descriptors that a task meets, each once.
struct Chain {
  std::vector<size_t> descriptors;
  bool isEndless = false;
};
Chain chainFrom(const std::vector<Descriptor>& descriptors, size_t start);

/// Applies every rule of one descriptor. `fields.next` is left to the caller. A refused one is not valid.
Slot slotOf(Draft& draft, const Descriptor& descriptor, const SlotUser& user);

}  // namespace tilegauge::aie
