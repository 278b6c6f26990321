#pragma once

#include <optional>

#include "compiler-bridge/tensor/elements.h"
#include "compiler-bridge/tensor/selection.h"

namespace tilegauge::compiler {

/// How a reduction can be cut into parts that run side by side, and their states put together again.
///
/// Either every output accumulates with one associative, commutative op, or the outputs together select one
/// point by a key, as argmax does. A selection also carries the point's position, so ties fall as in the
/// loop. Parts may interleave, but each must take its own points in order.
class Combiner {
 public:
  static std::optional<Combiner> match(linalg::LinalgOp op);

  SmallVector<Type> stateTypes() const;

  /// The state of a part that has seen nothing, given what the outputs held before the op.
  Values start(Builder& b, ValueRange initial) const;
  /// After one more point, which is the `position`-th of its reduction, if the guard holds.
  Values step(Builder& b, Elements& elements, const Indices& point, const Index& position, ValueRange state,
              const Guard& guard) const;
  Values merge(Builder& b, ValueRange left, ValueRange right) const;
  /// The outputs, from the state of the whole.
  Values finish(Builder& b, ValueRange initial, ValueRange state) const;

 private:
  explicit Combiner(linalg::LinalgOp op) : op_(op) {}

  mutable linalg::LinalgOp op_;
  SmallVector<mlir::vector::CombiningKind> kinds_;
  std::optional<Selection> selection_;
};

}  // namespace tilegauge::compiler
