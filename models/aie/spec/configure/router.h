#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/aie/spec/switches.h"

namespace tilegauge::aie {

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
