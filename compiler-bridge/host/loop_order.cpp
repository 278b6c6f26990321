#include "compiler-bridge/host/loop_order.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/MemRef/Utils/MemRefUtils.h>
#include <mlir/Dialect/SCF/Utils/Utils.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "compiler-bridge/host/lower.h"
#include "compiler-bridge/host/profile.h"

namespace tilegauge::compiler {
namespace {

using mlir::Value;
using mlir::linalg::GenericOp;
using mlir::scf::ForOp;
using Operands = llvm::SmallVector<mlir::OpOperand*>;

/// A copy pays only if each element is used at least this often.
constexpr int64_t kUsesWorthACopy = 8;
/// A longer row is no quicker for each element.
constexpr int64_t kLongRow = 128;
/// The elements of the result that stay in the first cache.
constexpr int64_t kBlockElements = 4096;

/// On a reduction whose loops are the parallel ones, the reduced ones, and the row loop.
constexpr llvm::StringLiteral kOrderedMark = "tilegauge.ordered";
/// On the loop over rows: how many make a block.
constexpr llvm::StringLiteral kRowsMark = "tilegauge.rows";

template <typename Index>
llvm::SmallVector<Index> orderWithLast(size_t count, size_t last) {
  auto order = llvm::to_vector(llvm::seq<Index>(count));
  std::rotate(order.begin() + last, order.begin() + last + 1, order.end());
  return order;
}

double tripsOf(GenericOp op) {
  double trips = op.hasDynamicShape() ? 0 : 1;
  for (const int64_t size : op.getStaticLoopRanges()) trips *= static_cast<double>(size);
  return trips;
}

/// Null unless the memref is known to be a view of a buffer that no other value stands for.
Value bufferOf(Value memref) {
  const Value source = mlir::memref::skipViewLikeOps(mlir::cast<mlir::MemrefValue>(memref));
  if (const auto argument = mlir::dyn_cast<mlir::BlockArgument>(source)) {
    auto function = mlir::dyn_cast<mlir::func::FuncOp>(argument.getOwner()->getParentOp());
    const bool isCopy =
        function && function.getName() == llvm::StringRef(kHostEntry) && argument.getOwner()->isEntryBlock();
    return isCopy ? source : nullptr;
  }
  return mlir::isa<mlir::memref::AllocOp, mlir::memref::AllocaOp>(source.getDefiningOp()) ? source : nullptr;
}

/// Whether the order of the parallel loops could show in a result on memrefs.
bool mayOverlap(GenericOp op) {
  const Value output = op.getDpsInits()[0];
  const Value written = bufferOf(output);
  const auto mayBeWritten = [&](Value input) {
    if (!mlir::isa<mlir::MemRefType>(input.getType())) return false;
    return !input.getDefiningOp<mlir::memref::GetGlobalOp>() &&
           (!bufferOf(input) || bufferOf(input) == written);
  };
  return !written || !mlir::cast<mlir::MemRefType>(output.getType()).getLayout().isIdentity() ||
         llvm::any_of(op.getDpsInputs(), mayBeWritten) ||
         !llvm::all_of(op.getBody()->without_terminator(),
                       [](mlir::Operation& inner) { return mlir::isMemoryEffectFree(&inner); });
}

/// The operands that the loop would walk across their rows. Empty if it is not worth transposing them.
std::optional<Operands> operandsCrossedBy(GenericOp op, unsigned loop) {
  const mlir::AffineExpr index = mlir::getAffineDimExpr(loop, op.getContext());
  Operands crossed;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    const mlir::AffineMap map = op.getMatchingIndexingMap(&operand);
    const auto moves = [&](mlir::AffineExpr result) { return result.isFunctionOfDim(loop); };
    const auto first = llvm::find_if(map.getResults(), moves) - map.getResults().begin();
    const auto shape = op.getShape(&operand);
    const auto inner = shape.drop_front(std::min<size_t>(first + 1, shape.size()));
    if (llvm::all_of(inner, [](int64_t size) { return size == 1; })) continue;
    if (map.getResult(first) != index || llvm::count_if(map.getResults(), moves) > 1 ||
        op.hasDynamicShape() ||
        tripsOf(op) < static_cast<double>(kUsesWorthACopy * mlir::computeProduct(shape))) {
      return std::nullopt;
    }
    crossed.push_back(&operand);
  }
  return crossed;
}

/// The result's last index, or in a large reduction an earlier one with longer rows, such as the channel of a
/// convolution.
std::optional<unsigned> rowLoopOf(GenericOp op, bool isLarge) {
  mlir::OpOperand* result = op.getDpsInitOperand(0);
  const mlir::AffineMap map = op.getMatchingIndexingMap(result);
  std::optional<unsigned> best;
  int64_t longest = 1;
  for (size_t axis = map.getNumResults(); axis-- > 0;) {
    const auto index = mlir::dyn_cast<mlir::AffineDimExpr>(map.getResult(axis));
    const int64_t size = op.getShape(result)[axis];
    const int64_t length = mlir::ShapedType::isDynamic(size) ? kLongRow : std::min(size, kLongRow);
    if (index && length > longest && operandsCrossedBy(op, index.getPosition())) {
      best = index.getPosition();
      longest = length;
    }
    if (!isLarge) break;
  }
  return best;
}

/// Into `target`, or else into new room.
Value transposed(mlir::ImplicitLocOpBuilder& builder, Value source, llvm::ArrayRef<int64_t> order,
                 Value target = nullptr) {
  const auto type = mlir::cast<mlir::ShapedType>(source.getType());
  const auto shape = mlir::applyPermutation(type.getShape(), order);
  if (mlir::isa<mlir::TensorType>(type)) {
    target = mlir::tensor::EmptyOp::create(builder, shape, type.getElementType());
    return mlir::linalg::TransposeOp::create(builder, source, target, order)->getResult(0);
  }
  if (!target)
    target = mlir::memref::AllocOp::create(builder, mlir::MemRefType::get(shape, type.getElementType()));
  mlir::linalg::TransposeOp::create(builder, source, target, order);
  return target;
}

void transposeToEnd(GenericOp op, mlir::OpOperand& operand, unsigned loop) {
  mlir::ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto maps = op.getIndexingMapsArray();
  mlir::AffineMap& map = maps[operand.getOperandNumber()];
  const auto order =
      orderWithLast<int64_t>(map.getNumResults(), *map.getResultPosition(builder.getAffineDimExpr(loop)));
  const Value original = operand.get();
  operand.set(transposed(builder, original, order));
  map = mlir::AffineMap::get(map.getNumDims(), 0, mlir::applyPermutation(map.getResults(), order),
                             op.getContext());
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  if (op.isDpsInput(&operand)) return;

  builder.setInsertionPointAfter(op);
  if (op.hasPureBufferSemantics()) {
    transposed(builder, operand.get(), mlir::invertPermutationVector(order), original);
    return;
  }
  Value result = op.getResult(0);
  result.setType(operand.get().getType());
  const Value restored = transposed(builder, result, mlir::invertPermutationVector(order));
  result.replaceAllUsesExcept(restored, restored.getDefiningOp());
}

}  // namespace

void moveRowLoopInnermost(GenericOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInits() != 1) return;
  const mlir::AffineMap resultMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  const bool isLarge = tripsOf(op) >= kTripsOfLargeSum && resultMap.isProjectedPermutation();
  if (!op.hasPureTensorSemantics() && (!isLarge || !op.hasPureBufferSemantics() || mayOverlap(op))) return;
  const std::optional<unsigned> loop = rowLoopOf(op, isLarge);
  if (!loop) return;

  for (mlir::OpOperand* operand : operandsCrossedBy(op, *loop).value_or(Operands()))
    transposeToEnd(op, *operand, *loop);
  auto order = orderWithLast<unsigned>(op.getNumLoops(), *loop);
  if (isLarge) {
    std::ranges::sort(order.begin(), order.end() - 1, {},
                      [&](unsigned other) { return std::pair(!resultMap.isFunctionOfDim(other), other); });
    op->setAttr(kOrderedMark, mlir::UnitAttr::get(op.getContext()));
  }
  mlir::IRRewriter rewriter(op);
  std::ignore = mlir::linalg::interchangeGenericOp(rewriter, op, order);
}

void lowerLargeReduction(GenericOp op) {
  if (!op->hasAttr(kOrderedMark) || op.hasDynamicShape() || !op.hasPureBufferSemantics()) return;
  const auto sizes = op.getStaticLoopRanges();
  size_t outer = op.getMatchingIndexingMap(op.getDpsInitOperand(0)).getNumResults() - 1;
  while (outer > 0 && sizes[outer - 1] == 1) --outer;
  if (outer == 0) return;
  mlir::IRRewriter rewriter(op);
  const auto loops = mlir::linalg::linalgOpToLoops(rewriter, op);
  if (mlir::failed(loops)) return;
  (*loops)[outer - 1]->setAttr(
      kRowsMark, rewriter.getIndexAttr(std::clamp<int64_t>(kBlockElements / sizes.back(), 4, 16)));
  rewriter.eraseOp(op);
}

void blockRows(mlir::ModuleOp module) {
  llvm::SmallVector<ForOp> marked;
  module->walk([&](ForOp loop) {
    if (loop->hasAttr(kRowsMark)) marked.push_back(loop);
  });
  for (ForOp rows : marked) {
    llvm::SmallVector<ForOp> nest;
    mlir::getPerfectlyNestedLoops(nest, rows);
    if (nest.size() < 3) continue;
    mlir::OpBuilder builder(rows);
    const Value size = mlir::arith::ConstantOp::create(builder, rows.getLoc(),
                                                       rows->getAttrOfType<mlir::IntegerAttr>(kRowsMark));
    mlir::tile(rows, size, nest[nest.size() - 2]);
  }
}

}  // namespace tilegauge::compiler
