#pragma once

#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::aie {

/// Places buffers, locks and descriptors, routes the flows, assembles the sequence, and applies every static
/// rule on the way. Throws Unsupported for a register whose effect is not modelled.
Configuration configure(const Spec& spec, Design design);

}  // namespace tilegauge::aie
