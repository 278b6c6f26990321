#pragma once

#include <mlir/IR/Operation.h>

namespace tilegauge::compiler::aie_ir {

/// Verifies an op of route_ops.h, and accepts any other.
mlir::LogicalResult verifyRoute(mlir::Operation* any);

}  // namespace tilegauge::compiler::aie_ir
