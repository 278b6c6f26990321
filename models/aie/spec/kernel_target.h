#pragma once

#include "isa/aie/kernels/library.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::aie {

/// Costs stock kernels by the rules that time any other code on a core.
KernelTarget kernelTargetOf(const Spec& spec);

}  // namespace tilegauge::aie
