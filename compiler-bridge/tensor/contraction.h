#pragma once

#include <array>
#include <optional>

#include "compiler-bridge/tensor/loop_nest.h"

namespace tilegauge::compiler {

/// An op of the form `out[b, m, n] = f(out[b, m, n], lhs[b, m, k], rhs[b, k, n])` for each k in order.
///
/// Each of b, m, n and k may be several loops, and the inputs may be indexed by any function of theirs, so a
/// convolution is one. `f` is any payload: a multiply-add, or a distance.
struct Contraction {
  struct Side {
    /// m for the left side, and n for the right.
    LoopGroup loops;
    /// The value in the payload that this side contributes: after casts, less its zero point.
    Value operand;
  };

  linalg::LinalgOp op;
  LoopGroup batch;
  /// The output's innermost loop is never on the left.
  std::array<Side, 2> sides;
  LoopGroup k;
};

std::optional<Contraction> matchContraction(linalg::LinalgOp op);

}  // namespace tilegauge::compiler
