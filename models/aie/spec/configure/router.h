#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/aie/spec/spec.h"

namespace tilegauge::aie {

/// All the wires from one switch to its neighbour on one side.
struct Link {
  TileId from;
  Bundle side = Bundle::North;

  auto operator<=>(const Link&) const = default;
};

TileId neighbourOf(const Link& link);
/// 0 at the array's edge, between memory tiles of one row, and for a bundle that is no side.
int32_t wiresOf(const Spec& spec, const Link& link);

/// A tree from one tile to others. A circuit needs a wire of each link to itself, and packets can share one.
struct Net {
  TileId source;
  std::vector<TileId> sinks;
  bool isPacket = false;
  /// The program has chosen `links`.
  bool isFixed = false;
  std::vector<Link> links;
};

/// Finds the links of each net by negotiated congestion (McMurchie and Ebeling's PathFinder). Returns a link
/// that still has too few wires, if it gives up.
std::optional<Link> negotiate(const Spec& spec, std::span<Net> nets);

}  // namespace tilegauge::aie
