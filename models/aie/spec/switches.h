#pragma once

#include <cstdint>
#include <string>

#include "models/aie/spec/spec.h"

// The ports of the stream switches and what they can join, from mlir-aie's target model.
namespace tilegauge::aie {

/// All the wires from one switch to its neighbour on one side.
struct Link {
  TileId from;
  Bundle side = Bundle::North;

  auto operator<=>(const Link&) const = default;
};

Bundle oppositeOf(Bundle side);
TileId neighbourOf(const Link& link);
/// 0 at the array's edge, between memory tiles of one row, and for a bundle that is no side.
int32_t wiresOf(const Spec& spec, const Link& link);

/// The ports of a bundle that lead into a switch, or out of it. A shim's DMA, NoC and PLIO ports lie behind
/// its south ports, and count as the switch's own.
int32_t portsOf(const Spec& spec, TileId tile, Bundle bundle, bool isInput);

/// Why the switch has no such port. Empty if it has.
std::string problemOfPort(const Spec& spec, const Port& port, bool isInput);

/// Why a switch cannot join that input to that output of its own. Empty if it can.
std::string problemOfConnection(const Spec& spec, const Port& input, const Port& output);

}  // namespace tilegauge::aie
