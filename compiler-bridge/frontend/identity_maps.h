#pragma once

#include <mlir/Dialect/Linalg/IR/Linalg.h>

namespace tilegauge::compiler {

/// The op's indexing maps, with a loop in place of each constant 0 that stands for a loop of one step.
llvm::SmallVector<mlir::AffineMap> mapsWithoutNeedlessBroadcasts(mlir::linalg::GenericOp op);

}  // namespace tilegauge::compiler
