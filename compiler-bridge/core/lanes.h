#pragma once

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include "compiler-bridge/core/lowering.h"

// The lanes of a vector lie in the row-major order of its shape.
namespace tilegauge::compiler::cores {

using Position = ArrayRef<int64_t>;

/// Empty for a scalar.
inline ArrayRef<int64_t> shapeOf(mlir::Value value) {
  const auto type = dyn_cast<mlir::VectorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

inline int64_t laneAt(ArrayRef<int64_t> shape, Position position) {
  int64_t lane = 0;
  for (const auto& [size, index] : llvm::zip(shape, position)) lane = lane * size + index;
  return lane;
}

/// What `of` gives for each position of the shape.
template <typename T>
std::vector<T> forEachPosition(ArrayRef<int64_t> shape, llvm::function_ref<T(Position)> of) {
  std::vector<T> results(mlir::computeProduct(shape));
  SmallVector<int64_t> position(shape.size());
  for (T& result : results) {
    result = of(position);
    for (size_t d = shape.size(); d-- > 0;) {
      if (++position[d] < shape[d]) break;
      position[d] = 0;
    }
  }
  return results;
}

/// A vector of that shape, with the lane of `source` that `laneOf` names at each position.
inline core::Value rearranged(Lowering& l, core::Value source, ArrayRef<int64_t> shape,
                              llvm::function_ref<int64_t(Position)> laneOf) {
  return l.b.shuffle(
      forEachPosition<core::Register>(shape, [&](Position at) { return source.first + laneOf(at); }),
      source.type);
}

/// Each lane's index along one dimension.
inline core::Value indicesAlong(Lowering& l, ArrayRef<int64_t> shape, size_t dimension) {
  return l.b.constants(forEachPosition<uint64_t>(shape, [&](Position at) { return at[dimension]; }),
                       core::kIndex);
}

}  // namespace tilegauge::compiler::cores
