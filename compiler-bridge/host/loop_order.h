#pragma once

#include <mlir/Dialect/Linalg/IR/Linalg.h>

// Three steps that make a reduction quick. The order of each sum stays as it was.
namespace tilegauge::compiler {

/// Makes a loop along the result's rows the innermost, so that LLVM can vectorise it. Operands that it would
/// walk across their rows are transposed first.
void moveRowLoopInnermost(mlir::linalg::GenericOp op);

/// Once it is bufferized: lowers such a reduction to loops, if it is large, and marks them for the next step.
void lowerLargeReduction(mlir::linalg::GenericOp op);

/// Makes the marked loops work on a few rows at a time, which share what they read while it is in the cache.
void blockRows(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
