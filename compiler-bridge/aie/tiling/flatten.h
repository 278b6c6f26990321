#pragma once

#include "compiler-bridge/tensor/pattern.h"
#include "models/aie/spec/spec.h"

namespace tilegauge::compiler {

/// Turns one piece of control flow whose tensors do not fit a core into straight code: a loop whose trips are
/// known is unrolled, and both arms of a branch are computed if neither can fail. Returns whether it found
/// one.
bool flattenControlFlow(mlir::func::FuncOp function, const FusionCosts& costs, const aie::Spec& spec);

}  // namespace tilegauge::compiler
