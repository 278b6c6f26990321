#pragma once

#include "compiler-bridge/aie/tiling/tiling.h"

namespace tilegauge::compiler {

/// Windows that share a channel need a task each in every step, where one alone needs a task for many steps.
/// So if there are more than channels, these small places are better sent whole, and once.
std::vector<Place> worthPreloading(ElementCode& code, const aie::Spec& spec);

/// Fills in the windows of a tiling whose tiles are set, and the channels that bring them. Returns false if
/// they are larger than a core's memory.
bool findWindows(ElementCode& code, ArrayRef<Place> preloaded, const aie::Spec& spec, Tiling& tiling);

}  // namespace tilegauge::compiler
