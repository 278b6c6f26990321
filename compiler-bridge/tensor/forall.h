#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Turns each `scf.forall` into nested `scf.for` loops. Upstream does so only once tensors are gone.
void serializeForalls(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
