#pragma once

#include "compiler-bridge/aie/matmul/matmul.h"

namespace tilegauge::compiler {

/// The axes of a product. The first two also number its operands, and the rows and columns of cores.
inline constexpr size_t kM = 0;
inline constexpr size_t kN = 1;
inline constexpr size_t kK = 2;

/// How one matrix lies in the host's memory.
struct MatrixLayout {
  /// Those of its rows and of its columns.
  std::array<size_t, 2> axes{};
  int64_t elementBytes = 0;
  int64_t batchStride = 0;
  std::array<int64_t, 2> strides{};
  /// Whether the DMAs cannot take the program's own matrix.
  bool isCopy = false;

  bool isTransposed() const { return strides[0] == 1 && strides[1] != 1; }
  int64_t strideAlong(size_t axis) const { return strides[axes[0] == axis ? 0 : 1]; }
};

/// The sizes and layouts of a product, without its IR.
struct ProductProblem {
  int64_t batch = 1;
  std::array<int64_t, 3> extents{};
  SmallVector<MatrixLayout, 4> matrices;
  /// Whether the sums can be kept in the result's own memory.
  bool sumsInResult = false;

  ArrayRef<MatrixLayout> extras() const { return ArrayRef(matrices).drop_front(Product::kFirstExtra); }
  /// Of a dense copy.
  std::array<int64_t, 3> shapeOf(size_t matrix) const;
};

/// i32 or f32.
Type sumTypeOf(const Product& product);

ProductProblem problemOf(const Product& product);
/// As the plan pads it.
ProductProblem problemOf(const Product& product, const ProductPlan& plan);

/// With every extent at least that of a block, and with dense copies for the matrices which that changes, or
/// whose rows are no whole words. A larger extent needs no padding: its last block moves back to end at the
/// edge.
ProductProblem padded(ProductProblem problem, const std::array<int64_t, 3>& block);

}  // namespace tilegauge::compiler
