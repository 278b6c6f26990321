#pragma once

#include "models/aie/engine/array.h"

namespace tilegauge::aie {

/// Where the cycles of an array that has run went, and what its design takes of it.
sim::CallOutcome profileOf(const Array& array);

/// Every tile of the array, by column and row, with the memory that the design asks of it.
std::vector<sim::TileLoad> idleTilesOf(const Spec& spec, const Design& design);

}  // namespace tilegauge::aie
