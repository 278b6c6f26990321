#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tilegauge::compiler {

/// Carries the parameters' static shapes forward through the body and into the result types. Nothing flows
/// backward, so that no size is taken on trust. Throws InputError at the first op whose sizes do not agree.
void propagateShapes(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
