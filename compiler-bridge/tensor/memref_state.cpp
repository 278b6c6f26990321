#include "compiler-bridge/tensor/memref_state.h"

#include <mlir/Interfaces/ValueBoundsOpInterface.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

using mlir::ImplicitLocOpBuilder;

Operation* viewOf(Value memory) {
  Operation* op = memory.getDefiningOp();
  return op && isMemrefView(op) ? op : nullptr;
}

/// The same elements in the same order, with the shape of `like`.
Value reshaped(ImplicitLocOpBuilder& b, Value contents, Value like) {
  const mlir::RankedTensorType type = tensorTypeFor(like);
  if (contents.getType() == type) return contents;
  if (!type.hasStaticShape() || !cast<mlir::ShapedType>(contents.getType()).hasStaticShape()) {
    if (tensor::CastOp::areCastCompatible(contents.getType(), type))
      return tensor::CastOp::create(b, type, contents);
    throw Unsupported(toLocation(like.getLoc()), "a reshaped memref needs static sizes");
  }
  const Value shape = arith::ConstantOp::create(b, b.getI64TensorAttr(type.getShape()));
  return tensor::ReshapeOp::create(b, type, contents, shape);
}

Value transposed(ImplicitLocOpBuilder& b, Value contents, Value like, mlir::AffineMap permutation) {
  if (!tensorTypeFor(like).hasStaticShape()) {
    throw Unsupported(toLocation(like.getLoc()), "a transposed memref needs static sizes");
  }
  SmallVector<int64_t> order;
  for (unsigned d = 0; d < permutation.getNumResults(); ++d) order.push_back(permutation.getDimPosition(d));
  const Value target = tensor::EmptyOp::create(b, shapeOf(like), elementOf(like));
  return linalg::TransposeOp::create(b, contents, target, order)->getResult(0);
}

}  // namespace

bool isMemrefView(Operation* op) {
  return isa<memref::SubViewOp, memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::ReshapeOp, memref::TransposeOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(
      op);
}

Value rootOf(Value memory) {
  while (Operation* view = viewOf(memory)) memory = view->getOperand(0);
  return memory;
}

bool areDisjoint(Value first, Value second) {
  auto one = first.getDefiningOp<memref::SubViewOp>();
  auto other = second.getDefiningOp<memref::SubViewOp>();
  if (!one || !other || one.getSource() != other.getSource()) return false;
  const mlir::FailureOr<bool> overlap = mlir::ValueBoundsConstraintSet::areOverlappingSlices(
      first.getContext(), mlir::HyperrectangularSlice(one), mlir::HyperrectangularSlice(other));
  return mlir::succeeded(overlap) && !*overlap;
}

mlir::RankedTensorType tensorTypeFor(Value memory) {
  if (!isa<mlir::MemRefType>(memory.getType())) {
    throw Unsupported(toLocation(memory.getLoc()),
                      "the compiler needs the rank of " + printed(memory.getType()));
  }
  return mlir::RankedTensorType::get(shapeOf(memory), elementOf(memory));
}

Value MemrefState::read(ImplicitLocOpBuilder& b, Value memory) const {
  Operation* view = viewOf(memory);
  if (!view) {
    if (knows(memory)) return contents_.lookup(memory);
    throw Unsupported(toLocation(b.getLoc()), "the compiler cannot tell which buffer this memref refers to");
  }
  const Value whole = read(b, view->getOperand(0));
  if (auto slice = dyn_cast<memref::SubViewOp>(view)) {
    return tensor::ExtractSliceOp::create(b, tensorTypeFor(memory), whole, slice.getMixedOffsets(),
                                          slice.getMixedSizes(), slice.getMixedStrides());
  }
  if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    return transposed(b, whole, memory, transpose.getPermutation());
  }
  return reshaped(b, whole, memory);
}

void MemrefState::write(ImplicitLocOpBuilder& b, Value memory, Value contents) {
  Operation* view = viewOf(memory);
  if (!view) {
    contents_[memory] = reshaped(b, contents, memory);
    return;
  }
  const Value whole = view->getOperand(0);
  if (auto slice = dyn_cast<memref::SubViewOp>(view)) {
    contents = tensor::InsertSliceOp::create(b, reshaped(b, contents, memory), read(b, whole),
                                             slice.getMixedOffsets(), slice.getMixedSizes(),
                                             slice.getMixedStrides());
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    contents = transposed(b, contents, whole, mlir::inversePermutation(transpose.getPermutation()));
  }
  write(b, whole, reshaped(b, contents, whole));
}

}  // namespace tilegauge::compiler
