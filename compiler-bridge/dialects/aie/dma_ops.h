#pragma once

#include "compiler-bridge/dialects/aie/dialect.h"

namespace tilegauge::compiler::aie_ir {

/// What a descriptor moves, in elements.
struct Transfer {
  mlir::OpFoldResult offset;
  /// Null for the whole buffer.
  mlir::OpFoldResult length;
  /// Outermost first, and as many of each.
  llvm::SmallVector<mlir::OpFoldResult> sizes;
  llvm::SmallVector<mlir::OpFoldResult> strides;
  /// Null if the slot is left open.
  mlir::OpFoldResult id;
};

}  // namespace tilegauge::compiler::aie_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/dma_ops.h.inc"
