#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler-bridge/dialects/amdaie/access.h"
#include "isa/base/finding.h"

// What a program's copies move, in order. Two ways of writing them agree if these do.
namespace tilegauge::amdaie {

/// The tasks, or the rings, on one side of a connection.
struct Lane {
  /// Counts the function's connections, and the copies that stand for one, in the order of the text.
  size_t connection = 0;
  Side side = Side::Target;
  bool isCircular = false;

  auto operator<=>(const Lane&) const = default;
};

/// What one execution of a copy visits on one side.
struct Stretch {
  /// "binding 2", "argument 0", or "fifo 1" for the second other one that is used.
  std::string buffer;
  pattern::Strided access;
  Location location;
};

using Sequences = std::map<Lane, std::vector<Stretch>>;

/// Runs the function's loops. An empty pattern visits nothing, unless it is all that a task says of its
/// length. Throws Unsupported for a pattern or a bound that does not follow from constants.
Sequences sequencesOf(mlir::func::FuncOp function);

/// A `value-mismatch` at the first place where a lane's sequences of (buffer, address) part. Takes time in
/// the number of strided runs at most.
std::optional<Finding> firstDifference(const Sequences& a, const Sequences& b);

}  // namespace tilegauge::amdaie
