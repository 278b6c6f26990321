#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "isa/ipu/moves.h"
#include "models/ipu/engine/host_memory.h"
#include "models/ipu/engine/relays.h"
#include "models/ipu/spec/schedule.h"
#include "sim/pages.h"

namespace tilegauge::ipu {

/// The memory of the tiles in one call. A part takes room on this host from its first use to its last.
class Memories {
 public:
  /// One thread's room for what a relay brings to one tile.
  struct Landing {
    explicit Landing(const Layouts& layouts) : walker(layouts) {}

    ViewWalker walker;
    std::vector<std::byte> bytes;
    std::vector<Region> regions;
  };

  /// Only the variables that are `kept` have bytes.
  Memories(const Schedule& schedule, HostMemory& host, std::vector<bool> kept, sim::Crew& crew);

  /// Null unless it is kept, and the present step uses it.
  Region* at(uint32_t part) const { return regions_[part]; }
  Region* at(const Place& place) const { return at(schedule_.firstParts[place.variable] + place.part); }

  /// Makes room for what the step uses, and says whether it writes anything that is kept.
  bool prepare(uint32_t number);
  /// Comes before a tile's vertices. Threads may call it for different tiles at once.
  void fetchFor(Tile tile, Landing& landing);
  /// Frees what no step after this one of the graph's own uses.
  void retire(uint32_t step);

  void copy(const ScheduledStep& step, const Copy& copy);
  void forget(const WriteUndef& undefined);
  /// Gives each element of the view a defined value.
  void store(const View& view, const std::byte* elements);

 private:
  /// Parts that are first used together and last used together.
  struct Slab {
    sim::Pages pages;
    std::vector<uint32_t> parts;
    std::vector<Region> regions;
  };

  /// Reorders the parts.
  void allocate(std::span<uint32_t> parts, uint8_t mark);
  uint64_t roomOf(uint32_t part) const;
  void switchRelay(uint32_t number);
  bool isRelayed(uint32_t variable) const;
  void copyBytes(const Move& move) const;
  /// False if that would not pay.
  bool shareBytesOf(const Copy& copy) const;
  void loadConstant(uint32_t variable);
  Block blockOf(const Place& place, const Move& move, int64_t stride) const;

  const Schedule& schedule_;
  std::vector<bool> kept_;
  sim::Crew& crew_;
  ViewWalker walker_;
  /// By the last step that uses them.
  std::multimap<uint32_t, Slab> slabs_;
  std::vector<Region*> regions_;
  /// For each part, the number of the last step that uses it.
  std::vector<uint32_t> lastUses_;
  std::map<uint32_t, Relay> relays_;
  /// From its copy to the end of its compute set.
  const Relay* relay_ = nullptr;
  uint32_t relayedAt_ = 0;
};

}  // namespace tilegauge::ipu
