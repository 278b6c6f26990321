#include "compiler-bridge/host/loop_order.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace tilegauge::compiler {
namespace {

using mlir::linalg::GenericOp;

/// A copy pays only if each element is read at least this often.
constexpr int64_t kReadsWorthACopy = 8;

template <typename Index>
llvm::SmallVector<Index> orderWithLast(size_t count, size_t last) {
  auto order = llvm::to_vector(llvm::seq<Index>(count));
  std::rotate(order.begin() + last, order.begin() + last + 1, order.end());
  return order;
}

bool crossesRows(mlir::AffineMap map, unsigned loop) {
  return map.getNumResults() > 1 && map.getMajorSubMap(map.getNumResults() - 1).isFunctionOfDim(loop);
}

bool isWorthTransposing(GenericOp op, mlir::OpOperand& input) {
  const mlir::AffineMap map = op.getMatchingIndexingMap(&input);
  if (!op.isDpsInput(&input) || op.hasDynamicShape() || !map.isProjectedPermutation()) return false;
  return mlir::computeProduct(op.getStaticLoopRanges()) >=
         kReadsWorthACopy * mlir::computeProduct(op.getShape(&input));
}

void transposeToEnd(mlir::IRRewriter& rewriter, GenericOp op, mlir::OpOperand& input, unsigned loop) {
  auto maps = op.getIndexingMapsArray();
  mlir::AffineMap& map = maps[input.getOperandNumber()];
  const auto order =
      orderWithLast<int64_t>(map.getNumResults(), *map.getResultPosition(rewriter.getAffineDimExpr(loop)));
  const mlir::Value room =
      mlir::tensor::EmptyOp::create(rewriter, op.getLoc(), mlir::applyPermutation(op.getShape(&input), order),
                                    mlir::getElementTypeOrSelf(input.get()));
  input.set(mlir::linalg::TransposeOp::create(rewriter, op.getLoc(), input.get(), room, order)->getResult(0));
  map = mlir::AffineMap::get(map.getNumDims(), 0, mlir::applyPermutation(map.getResults(), order),
                             op.getContext());
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
}

}  // namespace

void moveRowLoopInnermost(GenericOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInits() != 1 || !op.hasPureTensorSemantics()) return;
  const auto resultIndices = op.getMatchingIndexingMap(op.getDpsInitOperand(0)).getResults();
  const auto last =
      resultIndices.empty() ? nullptr : mlir::dyn_cast<mlir::AffineDimExpr>(resultIndices.back());
  if (!last || op.getShape(op.getDpsInitOperand(0)).back() == 1) return;
  const unsigned loop = last.getPosition();

  llvm::SmallVector<mlir::OpOperand*> crossed;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    if (!crossesRows(op.getMatchingIndexingMap(&operand), loop)) continue;
    if (!isWorthTransposing(op, operand)) return;
    crossed.push_back(&operand);
  }
  mlir::IRRewriter rewriter(op);
  for (mlir::OpOperand* input : crossed) transposeToEnd(rewriter, op, *input, loop);
  std::ignore =
      mlir::linalg::interchangeGenericOp(rewriter, op, orderWithLast<unsigned>(op.getNumLoops(), loop));
}

}  // namespace tilegauge::compiler
