#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/ipu/spec/schedule.h"

namespace tilegauge::ipu {

/// What a copy brings to the tiles for the next compute set alone. A matmul's operands are copied so to
/// dozens of tiles each. If each tile fetches its own just before its vertices run, they never leave the
/// host's cache.
struct Relay {
  struct OfTile {
    /// The copy writes all of each, and the compute set only reads them.
    std::vector<uint32_t> parts;
    std::vector<const Copy::Pair*> pairs;
  };

  std::map<Tile, OfTile> tiles;
  /// The variables of those parts, in order.
  std::vector<uint32_t> variables;
};

/// By the number of the copy. The compute set has the next number, and changes no source of the relay.
std::map<uint32_t, Relay> relaysOf(const Schedule& schedule);

}  // namespace tilegauge::ipu
