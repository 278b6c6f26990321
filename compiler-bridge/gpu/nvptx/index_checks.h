#pragma once

#include <mlir/Dialect/GPU/IR/GPUDialect.h>

namespace tilegauge::compiler {

/// Asserts the bounds that an address does not show: those of a row, of a view, and of one private array
/// among the others of its frame. The messages start with kBoundsAssertion.
void assertIndicesInBounds(mlir::gpu::GPUModuleOp module);

}  // namespace tilegauge::compiler
