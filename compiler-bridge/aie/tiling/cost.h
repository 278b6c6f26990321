#pragma once

#include "compiler-bridge/aie/tiling/tiling.h"

namespace tilegauge::compiler {

/// Roughly how long a tiling runs: as long as the slowest of its cores, its streams, DRAM and the controller.
/// It only has to rank tilings.
double estimateCycles(ElementCode& code, const Tiling& tiling, Type output, const aie::Spec& spec);

/// The words of the output that a tile covers, from its first. The outermost dimension is the lead.
std::vector<pattern::Dimension> outputDimensions(const Tiling& tiling, Type output);

}  // namespace tilegauge::compiler
