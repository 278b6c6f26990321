#pragma once

#include <mlir/Dialect/Linalg/IR/Linalg.h>

namespace tilegauge::compiler {

/// Makes the loop along the result's rows the innermost of a reduction, so that LLVM can vectorise it. Inputs
/// that it would walk across their rows are transposed first. The order of each sum stays as it was.
void moveRowLoopInnermost(mlir::linalg::GenericOp op);

}  // namespace tilegauge::compiler
