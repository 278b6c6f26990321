#pragma once

#include <mlir/IR/Operation.h>

#include <optional>

namespace tilegauge::amdaie {

/// The values that one induction variable takes.
struct Trips {
  mlir::Value variable;
  int64_t first = 0;
  int64_t step = 1;
  int64_t count = 0;
};

/// Outermost first. Nothing unless it is an `scf.for` or `scf.forall` whose bounds are constants, or known to
/// `valueOf`, and whose steps are positive.
std::optional<llvm::SmallVector<Trips, 2>> tripsOf(
    mlir::Operation* loop, llvm::function_ref<std::optional<int64_t>(mlir::Value)> valueOf = nullptr);

}  // namespace tilegauge::amdaie
