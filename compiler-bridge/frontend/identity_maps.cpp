#include "compiler-bridge/frontend/identity_maps.h"

#include <llvm/ADT/SmallBitVector.h>

namespace tilegauge::compiler {
namespace {

llvm::SmallBitVector loopsOfOneStep(mlir::linalg::GenericOp op) {
  llvm::SmallBitVector loops(op.getNumLoops());
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    const mlir::AffineMap map = op.getMatchingIndexingMap(&operand);
    for (const auto [index, size] : llvm::zip(map.getResults(), op.getShape(&operand))) {
      const auto loop = mlir::dyn_cast<mlir::AffineDimExpr>(index);
      if (loop && size == 1) loops.set(loop.getPosition());
    }
  }
  return loops;
}

mlir::AffineMap withLoopsForZeros(mlir::AffineMap map, llvm::ArrayRef<int64_t> shape,
                                  llvm::SmallBitVector free) {
  free &= mlir::getUnusedDimsBitVector({map});
  llvm::SmallVector<mlir::AffineExpr> indices(map.getResults());
  const auto replace = [&](size_t dimension, int64_t loop) {
    if (indices[dimension] != 0 || shape[dimension] != 1 || loop < 0 || !free.test(loop)) return;
    indices[dimension] = mlir::getAffineDimExpr(loop, map.getContext());
    free.reset(loop);
  };
  // A dimension prefers the loop that broadcasting aligns it with.
  const int64_t firstAligned = int64_t{map.getNumDims()} - map.getNumResults();
  for (size_t i = 0; i < indices.size(); ++i) replace(i, firstAligned + static_cast<int64_t>(i));
  for (size_t i = 0; i < indices.size(); ++i) replace(i, free.find_first());
  return mlir::AffineMap::get(map.getNumDims(), map.getNumSymbols(), indices, map.getContext());
}

}  // namespace

llvm::SmallVector<mlir::AffineMap> mapsWithoutNeedlessBroadcasts(mlir::linalg::GenericOp op) {
  const llvm::SmallBitVector loops = loopsOfOneStep(op);
  llvm::SmallVector<mlir::AffineMap> maps;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    maps.push_back(withLoopsForZeros(op.getMatchingIndexingMap(&operand), op.getShape(&operand), loops));
  }
  return maps;
}

}  // namespace tilegauge::compiler
