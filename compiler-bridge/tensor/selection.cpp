#include "compiler-bridge/tensor/selection.h"

#include <cmath>

namespace tilegauge::compiler {
namespace {

/// The predicate for two sample keys, if it is made only of logic and of comparisons between the keys.
std::optional<bool> truth(Value value, const Selection& selection, double candidate, double holder,
                          int& budget) {
  Operation* op = value.getDefiningOp();
  if (!op || --budget < 0) return std::nullopt;
  if (isa<arith::CmpFOp, arith::CmpIOp>(op)) {
    SmallVector<double> keys;
    for (const Value operand : op->getOperands()) {
      if (operand != selection.candidate && operand != selection.holder) return std::nullopt;
      keys.push_back(operand == selection.candidate ? candidate : holder);
    }
    if (auto floats = dyn_cast<arith::CmpFOp>(op)) {
      return arith::applyCmpPredicate(floats.getPredicate(), llvm::APFloat(keys[0]), llvm::APFloat(keys[1]));
    }
    // Two comparisons of integers could disagree about the sign bit, which the samples would not show.
    if (value != selection.predicate) return std::nullopt;
    return arith::applyCmpPredicate(cast<arith::CmpIOp>(op).getPredicate(),
                                    llvm::APInt(8, keys[0] > 1 ? 1 : 0), llvm::APInt(8, keys[1] > 1 ? 1 : 0));
  }
  if (!isa<arith::AndIOp, arith::OrIOp>(op)) return std::nullopt;
  const auto left = truth(op->getOperand(0), selection, candidate, holder, budget);
  const auto right = truth(op->getOperand(1), selection, candidate, holder, budget);
  if (!left || !right) return std::nullopt;
  return isa<arith::AndIOp>(op) ? *left && *right : *left || *right;
}

std::optional<bool> wins(const Selection& selection, double candidate, double holder) {
  int budget = 32;
  return truth(selection.predicate, selection, candidate, holder, budget);
}

bool ordersKeys(const Selection& selection) {
  const auto larger = wins(selection, 2, 1);
  if (!larger || larger == wins(selection, 1, 2)) return false;
  if (!selection.holder.getType().isFloat()) return true;
  // A NaN that beats everything and is beaten by everything makes the result depend on the grouping.
  return !(*wins(selection, NAN, 1) && *wins(selection, 1, NAN));
}

/// Whether an integer minimum or maximum of the keys is what selecting by the predicate would give.
bool isSelectedKey(Value yielded, const Selection& selection) {
  Operation* op = yielded.getDefiningOp();
  auto comparison = selection.predicate.getDefiningOp<arith::CmpIOp>();
  if (!op || !comparison || !isa<arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(op)) {
    return false;
  }
  const bool isSigned = comparison.getPredicate() < arith::CmpIPredicate::ult;
  return llvm::is_contained(op->getOperands(), selection.candidate) &&
         llvm::is_contained(op->getOperands(), selection.holder) &&
         isSigned == isa<arith::MaxSIOp, arith::MinSIOp>(op) &&
         wins(selection, 2, 1) == isa<arith::MaxSIOp, arith::MaxUIOp>(op);
}

/// The value that an output takes when the predicate holds, if it otherwise keeps its own.
Value takenValue(Value yielded, Value output, Value predicate) {
  auto select = yielded.getDefiningOp<arith::SelectOp>();
  if (!select || select.getCondition() != predicate || select.getFalseValue() != output) return {};
  return select.getTrueValue();
}

Value copyPredicate(Builder& b, Value value, mlir::IRMapping& known) {
  if (known.contains(value)) return known.lookup(value);
  for (const Value operand : value.getDefiningOp()->getOperands()) copyPredicate(b, operand, known);
  return b.clone(*value.getDefiningOp(), known)->getResult(0);
}

}  // namespace

Value Selection::wins(Builder& b, Value candidateKey, Value holderKey) const {
  mlir::IRMapping known;
  known.map(candidate, candidateKey);
  known.map(holder, holderKey);
  return copyPredicate(b, predicate, known);
}

std::optional<Selection> matchSelection(linalg::LinalgOp op, const ValueSet& fromOutputs) {
  const ValueRange yields = op.getBlock()->getTerminator()->getOperands();
  const auto outputs = op.getRegionOutputArgs();
  const auto firstSelect = llvm::find_if(yields, [](Value v) { return v.getDefiningOp<arith::SelectOp>(); });
  if (firstSelect == yields.end()) return std::nullopt;
  const Value predicate = (*firstSelect).getDefiningOp<arith::SelectOp>().getCondition();

  for (const auto [key, holder] : llvm::enumerate(outputs)) {
    Selection selection{predicate, takenValue(yields[key], holder, predicate), holder,
                        static_cast<unsigned>(key)};
    if (!selection.candidate) {
      auto comparison = predicate.getDefiningOp<arith::CmpIOp>();
      if (!comparison) continue;
      selection.candidate = comparison.getLhs() == holder ? comparison.getRhs() : comparison.getLhs();
      if (!isSelectedKey(yields[key], selection)) continue;
    }
    if (fromOutputs.contains(selection.candidate) || !ordersKeys(selection)) continue;
    for (const auto [other, output] : llvm::enumerate(outputs)) {
      const Value taken = takenValue(yields[other], output, predicate);
      if (other != key && (!taken || fromOutputs.contains(taken))) return std::nullopt;
    }
    return selection;
  }
  return std::nullopt;
}

}  // namespace tilegauge::compiler
