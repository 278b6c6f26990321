#pragma once

#include "models/aie/engine/array.h"

namespace tilegauge::aie {

/// Where the cycles of an array that has run went, and what its design takes of it.
sim::CallOutcome profileOf(const Array& array);

}  // namespace tilegauge::aie
