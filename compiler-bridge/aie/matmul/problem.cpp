#include "compiler-bridge/aie/matmul/problem.h"

namespace tilegauge::compiler {
namespace {

int64_t wholeWords(int64_t elements, int64_t elementBytes) {
  return divideCeilSigned(elements * elementBytes, aie::kWordBytes) * aie::kWordBytes / elementBytes;
}

bool variesAlong(const ProductProblem& problem, size_t matrix, size_t dimension) {
  return matrix < Product::kFirstExtra || problem.matrices[matrix].strides[dimension] != 0;
}

/// A DMA moves runs of whole words, and cannot go backwards.
bool canStream(const ProductProblem& problem, size_t matrix, const Place& place) {
  const MatrixLayout& layout = problem.matrices[matrix];
  const auto isAligned = [&](int64_t elements) {
    return elements >= 0 && elements * layout.elementBytes % aie::kWordBytes == 0;
  };
  if (place.buffer.empty() || place.isUndefined || !isAligned(place.offset) ||
      !isAligned(layout.batchStride)) {
    return false;
  }
  const bool byRow = variesAlong(problem, matrix, 0);
  const bool byColumn = variesAlong(problem, matrix, 1);
  if (!byRow && !byColumn) return isAligned(1);
  const size_t inner = !byColumn || (matrix < Product::kResult && layout.isTransposed()) ? 0 : 1;
  const int64_t run = problem.extents[layout.axes[inner]];
  const int64_t pitch = layout.strides[1 - inner];
  return layout.strides[inner] == 1 && isAligned(run) && isAligned(pitch) &&
         (pitch >= run || !byRow || !byColumn);
}

}  // namespace

std::array<int64_t, 3> ProductProblem::shapeOf(size_t matrix) const {
  const MatrixLayout& layout = matrices[matrix];
  const bool byRow = variesAlong(*this, matrix, 0);
  const bool byColumn = variesAlong(*this, matrix, 1);
  const int64_t oneColumn = byRow ? 1 : wholeWords(1, layout.elementBytes);
  return {layout.batchStride != 0 || matrix == Product::kResult ? batch : 1,
          byRow ? extents[layout.axes[0]] : 1, byColumn ? extents[layout.axes[1]] : oneColumn};
}

Type sumTypeOf(const Product& product) {
  const Type operand = product.matrices[Product::kLhs].place.element;
  mlir::Builder b(operand.getContext());
  return operand.isFloat() ? Type(b.getF32Type()) : b.getI32Type();
}

ProductProblem problemOf(const Product& product) {
  ProductProblem problem{product.batch, {product.m, product.n, product.k}};
  problem.sumsInResult = product.matrices[Product::kResult].place.element == sumTypeOf(product);
  for (const auto& [number, matrix] : llvm::enumerate(product.matrices)) {
    MatrixLayout& layout = problem.matrices.emplace_back();
    layout.axes = {number == Product::kRhs ? kK : kM, number == Product::kLhs ? kK : kN};
    layout.elementBytes = bytesOf(matrix.place.element);
    layout.batchStride = product.batch == 1 ? 0 : matrix.batchStride;
    layout.strides = {problem.extents[layout.axes[0]] == 1 ? 0 : matrix.rowStride,
                      problem.extents[layout.axes[1]] == 1 ? 0 : matrix.columnStride};
    layout.isCopy = !canStream(problem, number, matrix.place);
  }
  return problem;
}

ProductProblem problemOf(const Product& product, const ProductPlan& plan) {
  ProductProblem problem = problemOf(product);
  problem.extents = {plan.m, plan.n, plan.k};
  for (const auto [layout, strides] : llvm::zip_equal(problem.matrices, plan.strides)) {
    layout.isCopy = false;
    layout.batchStride = strides[0];
    layout.strides = {strides[1], strides[2]};
  }
  return problem;
}

ProductProblem padded(ProductProblem problem, const std::array<int64_t, 3>& block) {
  const std::array<int64_t, 3> given = problem.extents;
  for (const size_t axis : {kM, kN, kK}) problem.extents[axis] = std::max(given[axis], block[axis]);
  // A copy's rows grow to whole words, which may make further matrices too small.
  for (bool hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (const auto [matrix, layout] : llvm::enumerate(problem.matrices)) {
      int64_t* innermost = nullptr;
      for (const auto [dimension, axis] : llvm::enumerate(layout.axes)) {
        if (!variesAlong(problem, matrix, dimension)) continue;
        innermost = &problem.extents[axis];
        layout.isCopy |= *innermost != given[axis];
      }
      if (!layout.isCopy || !innermost) continue;
      const int64_t whole = wholeWords(*innermost, layout.elementBytes);
      hasGrown |= std::exchange(*innermost, whole) != whole;
    }
  }
  for (const auto [matrix, layout] : llvm::enumerate(problem.matrices)) {
    if (!layout.isCopy) continue;
    const auto [batch, rows, columns] = problem.shapeOf(matrix);
    layout.batchStride = batch == 1 ? 0 : rows * columns;
    layout.strides = {variesAlong(problem, matrix, 0) ? columns : 0, variesAlong(problem, matrix, 1) ? 1 : 0};
  }
  return problem;
}

}  // namespace tilegauge::compiler
