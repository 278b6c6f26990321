#include <mlir/IR/Builders.h>

#include "compiler-bridge/aie/passes/budget.h"
#include "compiler-bridge/aie/passes/rewrites.h"

namespace tilegauge::amdaie {
namespace {

using pattern::Symbolic;

/// One task can stand for both: it has the first's fifos and the second's tokens, and the first's waits go.
bool canShareATask(NpuDmaCpyNdOp first, NpuDmaCpyNdOp second) {
  if (first.getTarget() != second.getTarget() || first.getSource() != second.getSource()) return false;
  if (first.getNumResults() != 0 && first.getResultTypes() != second.getResultTypes()) return false;
  return llvm::all_of(first->getUsers(), [](mlir::Operation* user) {
    return llvm::isa<NpuDmaWaitOp>(user) && user->getNumOperands() == 1;
  });
}

std::optional<Symbolic> combineSide(DoublyStridedOp first, DoublyStridedOp second, Side side,
                                    const DmaOptions& options) {
  const Budget budget(first, side, options);
  if (!budget.isKnown()) return std::nullopt;
  const Symbolic a = symbolicOf(first.getAccess(side));
  const Symbolic b = symbolicOf(second.getAccess(side));
  std::optional<Symbolic> both = pattern::combine(a, b);
  if (!options.isExact) return both && !budget.exceedsDimensions(both->size()) ? both : std::nullopt;

  const auto knownA = pattern::stridedOf(a);
  const auto knownB = pattern::stridedOf(b);
  if (!both && !a.empty() && !b.empty() && knownA && knownB) {
    // Dimensions that were split to fit hide what the two have in common.
    if (const auto known = pattern::combine(*knownA, *knownB)) both = pattern::symbolicOf(*known);
  }
  return both ? budget.legalForm(*both) : std::nullopt;
}

/// A task like `op`, with the tokens of `model`.
NpuDmaCpyNdOp withTokensOf(NpuDmaCpyNdOp op, NpuDmaCpyNdOp model) {
  if (op.getResultTypes() == model.getResultTypes()) return op;
  mlir::Operation* copy =
      mlir::Operation::create(op.getLoc(), op->getName(), model.getResultTypes(), op->getOperands(),
                              op->getRawDictionaryAttrs(), op->getPropertiesStorage(), {}, 0);
  mlir::OpBuilder(op).insert(copy);
  op.erase();
  return llvm::cast<NpuDmaCpyNdOp>(copy);
}

}  // namespace

bool hasImplicitLength(DoublyStridedOp op) {
  auto task = llvm::dyn_cast<NpuDmaCpyNdOp>(op.getOperation());
  if (!task) return false;
  const TaskSide target = task.getSide(Side::Target);
  const TaskSide source = task.getSide(Side::Source);
  // Otherwise an empty side is the business of the connection's ring.
  return (target.access.empty() && (target.fifo || source.access.empty())) ||
         (source.access.empty() && source.fifo);
}

DoublyStridedOp combineCopies(DoublyStridedOp first, DoublyStridedOp second, const DmaOptions& options) {
  if (first->getName() != second->getName()) return {};
  auto task = llvm::dyn_cast<NpuDmaCpyNdOp>(first.getOperation());
  auto nextTask = llvm::dyn_cast<NpuDmaCpyNdOp>(second.getOperation());
  if (task && !canShareATask(task, nextTask)) return {};
  if (options.isExact && hasImplicitLength(first)) return {};
  const std::optional<Symbolic> target = combineSide(first, second, Side::Target, options);
  const std::optional<Symbolic> source =
      target ? combineSide(first, second, Side::Source, options) : std::nullopt;
  if (!source) return {};

  if (task) {
    for (mlir::Operation* wait : llvm::to_vector(task->getUsers())) wait->erase();
    first = withTokensOf(task, nextTask);
  }
  first.setAccess(Side::Target, accessOf(first.getContext(), *target));
  first.setAccess(Side::Source, accessOf(first.getContext(), *source));
  second->replaceAllUsesWith(first);
  second.erase();
  return first;
}

}  // namespace tilegauge::amdaie
