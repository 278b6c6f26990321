#include "compiler-bridge/aie/passes/trips.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {

std::optional<llvm::SmallVector<Trips, 2>> tripsOf(
    mlir::Operation* loop, llvm::function_ref<std::optional<int64_t>(mlir::Value)> valueOf) {
  if (!llvm::isa<mlir::scf::ForOp, mlir::scf::ForallOp>(loop)) return std::nullopt;
  const auto read = [&](mlir::OpFoldResult entry) {
    const std::optional<int64_t> constant = mlir::getConstantIntValue(entry);
    return constant || !valueOf ? constant : valueOf(llvm::cast<mlir::Value>(entry));
  };
  auto op = llvm::cast<mlir::LoopLikeOpInterface>(loop);
  const auto variables = *op.getLoopInductionVars();
  const auto lowerBounds = *op.getLoopLowerBounds();
  const auto upperBounds = *op.getLoopUpperBounds();
  const auto steps = *op.getLoopSteps();
  llvm::SmallVector<Trips, 2> result;
  for (size_t i = 0; i < variables.size(); ++i) {
    const auto first = read(lowerBounds[i]);
    const auto end = read(upperBounds[i]);
    const auto step = read(steps[i]);
    if (!first || !end || !step || *step <= 0) return std::nullopt;
    result.push_back(
        {variables[i], *first, *step, *end <= *first ? 0 : (pattern::minus(*end, *first) - 1) / *step + 1});
  }
  return result;
}

}  // namespace tilegauge::amdaie
