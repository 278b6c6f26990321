#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Rewrites a function on memrefs as one on tensors, so that it is fused like any other.
///
/// Each argument and allocation has a current tensor. A read through a view slices or reshapes that, a write
/// makes the next, and control flow carries those that it changes. The arguments must not overlap.
/// Returns the arguments that are written, whose last contents are appended to the results.
SmallVector<unsigned> memrefsToTensors(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
