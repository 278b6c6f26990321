#pragma once

#include <optional>

#include "compiler-bridge/tensor/builder.h"

namespace tilegauge::compiler {

/// A reduction whose outputs all take a point's values if its key beats the one held: argmax and its like.
struct Selection {
  /// In the payload: whether the point wins, its key, and the output that holds the best key so far.
  Value predicate;
  Value candidate;
  mlir::BlockArgument holder;
  unsigned keyOutput = 0;

  /// The predicate, for other keys.
  Value wins(Builder& b, Value candidateKey, Value holderKey) const;
};

/// Matches only a predicate that orders all keys, NaN included, for then the winner is the same however the
/// points are grouped. `fromOutputs` holds the payload's values that depend on an output.
std::optional<Selection> matchSelection(linalg::LinalgOp op, const ValueSet& fromOutputs);

}  // namespace tilegauge::compiler
