#pragma once

#include <functional>
#include <map>

#include "compiler-bridge/tensor/builder.h"
#include "compiler-bridge/tensor/loop_nest.h"

namespace tilegauge::compiler {

/// Builds the scalar code for one element of any tensor of a normalised function.
///
/// A stored value is loaded. Any other is computed on the spot from its op, so this is where fusion happens:
/// views become index arithmetic, and elementwise ops become part of whoever reads them.
///
/// A product that a reduction only adds to its accumulator becomes a fused multiply-add.
///
/// Where a guard is false the element is not wanted, and its coordinates may be outside the tensor. The code
/// then touches nothing out of bounds, cannot trap, and gives any value.
class Elements {
 public:
  using Loader = std::function<Value(Value stored, const Index& position, const Guard& guard)>;

  Elements(Builder& builder, const ValueSet& stored, Loader load)
      : b_(builder), stored_(stored), load_(std::move(load)) {}

  Value at(Value value, const Indices& coordinates, const Guard& guard = {});
  Value atPosition(Value value, const Index& position, const Guard& guard = {});
  Value scalar(Value value) { return at(value, {}); }
  Index offset(mlir::OpFoldResult offset, int64_t extent);

  /// From its op, even if it is stored.
  Value compute(Value value, const Indices& coordinates, const Guard& guard = {});

  /// From here on, a scalar of the program has this value.
  void bind(Value scalar, Value value) { bound_.map(scalar, value); }
  void bind(Value scalar, const Index& index);

  /// An index that is computed from the payload's loops and from bound indices, with sums and small
  /// constants, as a reversal's is.
  std::optional<Index> affineIndex(Value value, const Indices& point) const {
    return affineIndex(value, point, followsClamps_ ? 12 : 6);
  }
  /// From here on, an index may also be cast, divided and clamped, as a resize's is.
  void followClamps() { followsClamps_ = true; }

  /// Values of an op's payload at one point of its loops, given some others.
  Values inPayload(linalg::LinalgOp op, const Indices& point, mlir::IRMapping known, ValueRange wanted,
                   const Guard& guard = {});
  /// What the outputs hold before the op.
  Values initial(linalg::LinalgOp op, const Indices& point, const Guard& guard = {});
  /// What they hold after one more point.
  Values step(linalg::LinalgOp op, const Indices& point, ValueRange outputs, const Guard& guard = {});

 private:
  using Key = std::tuple<void*, Indices, Guard>;

  Value computeStructured(linalg::LinalgOp op, unsigned result, const Indices& coordinates,
                          const Guard& guard);
  Values sweep(linalg::LinalgOp op, const LoopGroup& loops, size_t depth, Indices point, ValueRange outputs,
               const Guard& guard);

  Values inBlock(Block& block, const Indices& point, mlir::IRMapping& known, ValueRange wanted,
                 const Guard& guard);
  Value ofArgument(mlir::BlockArgument argument, const Indices& point, const Guard& guard);
  void copy(Operation* op, const Indices& point, mlir::IRMapping& known, const Guard& guard);
  void copyRegions(Operation* op, Operation* clone, const Indices& point, mlir::IRMapping& known);
  std::optional<Index> affineIndex(Value value, const Indices& point, int depth) const;
  std::optional<Index> clampedIndex(Operation* op, const Indices& point, int depth) const;
  Value lookUp(Value value, const mlir::IRMapping& known);

  // In element_views.cpp.
  Value computeView(Operation* op, const Indices& coordinates, const Guard& guard);
  Value padded(tensor::PadOp op, const Indices& coordinates, const Guard& guard);
  Value concatenated(ValueRange pieces, size_t axis, const Indices& coordinates, const Guard& guard);
  Value sliced(tensor::ExtractSliceOp op, const Indices& coordinates, const Guard& guard);
  Value overlaid(tensor::InsertSliceOp op, const Indices& coordinates, const Guard& guard);
  Value overlaid(tensor::InsertOp op, const Indices& coordinates, const Guard& guard);

  Builder& b_;
  const ValueSet& stored_;
  Loader load_;
  bool followsClamps_ = false;
  mlir::IRMapping bound_;
  llvm::DenseMap<Value, Index> indices_;
  std::map<Key, Value> known_;
};

inline Index maximum(const Index& index, int64_t limit) { return minimum(index * -1, -limit) * -1; }

/// Where an element of a slice lies in the whole tensor.
Indices coordinatesInWhole(Elements& elements, mlir::OffsetSizeAndStrideOpInterface op, Value whole,
                           Value slice, const Indices& coordinates);

}  // namespace tilegauge::compiler
