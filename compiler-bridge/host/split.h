#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tilegauge::compiler {

/// Moves the ops of a long function on tensors into short functions, which it calls in turn. Several of
/// upstream's passes take quadratic time in the length of a block.
void splitLongFunction(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
