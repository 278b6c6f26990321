#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "compiler-bridge/design.h"
#include "isa/aie/kernels/library.h"

namespace tilegauge::compiler {

/// What the workload says of a function, under its own name or that name without its digest.
aie::KernelSettings settingsOf(mlir::func::FuncOp function, const Externals& externals);

/// Throws Unsupported for a parameter that no kernel can be given.
aie::Declaration declarationOf(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
