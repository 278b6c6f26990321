#pragma once

#include <mlir/Dialect/GPU/IR/GPUDialect.h>

namespace tilegauge::compiler {

/// Rewrites the arithmetic that upstream cannot lower to NVVM, or would lower to functions that the math
/// library does not have: fp8, integer powers, `sincos`, `absi`, `isnormal` and approximate variants.
void expandArithmetic(mlir::gpu::GPUModuleOp module);

}  // namespace tilegauge::compiler
