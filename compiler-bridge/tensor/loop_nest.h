#pragma once

#include "compiler-bridge/tensor/index.h"
#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Some loops of a linalg op, the outermost first, taken as one.
class LoopGroup {
 public:
  void add(unsigned loop, int64_t extent);

  ArrayRef<unsigned> loops() const { return loops_; }
  ArrayRef<int64_t> extents() const { return extents_; }
  int64_t size() const { return mlir::ShapedType::getNumElements(extents_); }
  bool contains(unsigned loop) const { return llvm::is_contained(loops_, loop); }

  /// Sets these loops' coordinates in a point of the whole nest.
  void place(const Index& position, Indices& point) const;
  Index positionOf(const Indices& point) const;

 private:
  SmallVector<unsigned> loops_;
  SmallVector<int64_t> extents_;
};

/// The loops of a linalg op, sorted by what its outputs' maps do with them. The iterator types play no part,
/// so the result is always that of running the loops in order. Loops of one trip are in neither group.
struct LoopNest {
  explicit LoopNest(linalg::LinalgOp op);

  Indices origin() const { return Indices(extents.size()); }

  SmallVector<int64_t> extents;
  /// Those that every output is indexed by, in the first output's order. Their trips are independent.
  LoopGroup kept;
  /// The others, in the op's order.
  LoopGroup reduced;
  /// Whether each element of each output belongs to exactly one trip of `kept`. If not, the op scatters.
  bool isRegular = true;
  /// Whether, besides, trip i of `kept` gives element i of every output.
  bool isInOrder = true;
  /// Whether an input is indexed by a sum of loops, as in a convolution or a pooling.
  bool hasWindow = false;
};

/// Sets the loops that index a result directly, from the coordinates of one of its elements.
void placeResult(mlir::AffineMap map, ArrayRef<Index> coordinates, Indices& point);

/// Whether the op's results depend on the elements of that operand.
bool readsOperand(linalg::LinalgOp op, mlir::OpOperand& operand);

/// The values, tensors or scalars, from which an op's results are computed, those that its regions capture
/// too.
Values sourcesOf(Operation* op);

}  // namespace tilegauge::compiler
