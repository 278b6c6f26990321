#pragma once

#include <mlir/Dialect/Linalg/IR/Linalg.h>

#include "compiler-bridge/core/lowering.h"

namespace tilegauge::compiler::cores {

/// The loops of a linalg op on memrefs, whose indices are all linear in them.
struct Nest {
  struct Operand {
    /// Empty for a scalar.
    std::optional<View> view;
    /// The indices at the first point, and what a trip of each loop adds to them.
    SmallVector<int64_t> origin;
    SmallVector<std::vector<int64_t>> moves;
    /// For each loop, in elements, where that is known.
    SmallVector<std::optional<int64_t>> strides;
  };
  /// Points of one loop that are taken at once.
  struct Span {
    size_t loop = 0;
    int64_t count = 1;
  };

  static std::optional<Nest> of(Lowering& l, mlir::linalg::LinalgOp op);

  /// From a point, with an axis for each span.
  core::Access access(Lowering& l, size_t operand, ArrayRef<core::Value> point, ArrayRef<Span> spans) const;
  /// Whether no two trips of the loop write one element.
  bool isParallel(size_t loop) const;

  mutable mlir::linalg::LinalgOp op;
  SmallVector<core::Value> counts;
  SmallVector<Operand, 3> operands;
};

/// Lowers the nest to loops over vectors. Returns false if its body cannot take them.
bool lowerVectorized(Lowering& l, const Nest& nest);

}  // namespace tilegauge::compiler::cores
