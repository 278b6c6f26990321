#include "compiler-bridge/tensor/combiner.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>

namespace tilegauge::compiler {
namespace {

using Kind = mlir::vector::CombiningKind;

/// Whether a value is the output with terms accumulated onto it, perhaps conditionally, all by one kind of
/// op.
bool accumulates(Value value, Value output, const ValueSet& fromOutputs, std::optional<Kind>& kind,
                 int& budget) {
  if (value == output) return true;
  Operation* op = value.getDefiningOp();
  if (!op || !fromOutputs.contains(value) || --budget < 0) return false;
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    return !fromOutputs.contains(select.getCondition()) &&
           accumulates(select.getTrueValue(), output, fromOutputs, kind, budget) &&
           accumulates(select.getFalseValue(), output, fromOutputs, kind, budget);
  }
  const auto carried =
      llvm::filter_to_vector(op->getOperands(), [&](Value v) { return fromOutputs.contains(v); });
  if (carried.size() != 1) return false;
  std::optional<Kind> own = linalg::getCombinerOpKind(op);
  if (isa<arith::SubFOp, arith::SubIOp>(op) && op->getOperand(0) == carried[0]) own = Kind::ADD;
  if (isa<mlir::math::FmaOp>(op) && op->getOperand(2) == carried[0]) own = Kind::ADD;
  if (!own || (kind && kind != own)) return false;
  kind = own;
  return accumulates(carried[0], output, fromOutputs, kind, budget);
}

/// Every part of such a reduction can start from the output's first value.
bool isIdempotent(Kind kind) { return kind != Kind::ADD && kind != Kind::MUL && kind != Kind::XOR; }

Value neutral(Builder& b, Kind kind, Type type) {
  if (!type.isFloat())
    return kind == Kind::MUL ? b.reinterpret(b.integer(1, b.getI8Type()), type) : b.zero(type);
  return arith::ConstantOp::create(b, b.getFloatAttr(type, kind == Kind::MUL ? 1.0 : -0.0));
}

Type positionType(linalg::LinalgOp op) {
  return mlir::IntegerType::get(op.getContext(), llvm::isInt<32>(LoopNest(op).reduced.size()) ? 32 : 64);
}

}  // namespace

std::optional<Combiner> Combiner::match(linalg::LinalgOp op) {
  ValueSet fromOutputs(llvm::from_range, op.getRegionOutputArgs());
  for (Operation& inner : *op.getBlock()) {
    if (llvm::any_of(sourcesOf(&inner), [&](Value source) { return fromOutputs.contains(source); })) {
      fromOutputs.insert_range(inner.getResults());
    }
  }
  Combiner combiner(op);
  combiner.selection_ = matchSelection(op, fromOutputs);
  if (combiner.selection_) return combiner;
  for (const auto [yielded, output] :
       llvm::zip_equal(op.getBlock()->getTerminator()->getOperands(), op.getRegionOutputArgs())) {
    std::optional<Kind> kind;
    int budget = 64;
    if (!accumulates(yielded, output, fromOutputs, kind, budget) || !kind) return std::nullopt;
    combiner.kinds_.push_back(*kind);
  }
  return combiner;
}

SmallVector<Type> Combiner::stateTypes() const {
  SmallVector<Type> types(ValueRange(op_.getRegionOutputArgs()).getTypes());
  if (selection_) types.push_back(positionType(op_));
  return types;
}

Values Combiner::start(Builder& b, ValueRange initial) const {
  Values state = initial;
  for (const auto [i, kind] : llvm::enumerate(kinds_)) {
    if (!isIdempotent(kind)) state[i] = neutral(b, kind, state[i].getType());
  }
  if (selection_) state.push_back(b.integer(-1, positionType(op_)));
  return state;
}

Values Combiner::step(Builder& b, Elements& elements, const Indices& point, const Index& position,
                      ValueRange state, const Guard& guard) const {
  mlir::IRMapping known;
  known.map(op_.getRegionOutputArgs(), state.take_front(op_.getNumDpsInits()));
  Values wanted = op_.getBlock()->getTerminator()->getOperands();
  if (selection_) wanted.push_back(selection_->predicate);
  Values next = elements.inPayload(op_, point, std::move(known), wanted, guard);
  if (selection_) next.back() = b.select(next.back(), b.emit(position, state.back().getType()), state.back());
  for (auto [after, before] : llvm::zip_equal(next, state)) after = b.select(guard, after, before);
  return next;
}

Values Combiner::merge(Builder& b, ValueRange left, ValueRange right) const {
  Values merged;
  for (const auto [i, kind] : llvm::enumerate(kinds_)) {
    merged.push_back(mlir::vector::makeArithReduction(b, b.getLoc(), kind, left[i], right[i]));
  }
  if (!selection_) return merged;
  // As in the loop, the later point is the candidate and the earlier one the holder.
  const Value leftKey = left[selection_->keyOutput];
  const Value rightKey = right[selection_->keyOutput];
  const Value leftIsLater = arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, left.back(), right.back());
  const Value later = b.select(leftIsLater, leftKey, rightKey);
  const Value laterWins = selection_->wins(b, later, b.select(leftIsLater, rightKey, leftKey));
  const Value takeRight = arith::XOrIOp::create(b, leftIsLater, laterWins);
  for (const auto [l, r] : llvm::zip_equal(left, right)) merged.push_back(b.select(takeRight, r, l));
  return merged;
}

Values Combiner::finish(Builder& b, ValueRange initial, ValueRange state) const {
  Values outputs = state.take_front(initial.size());
  for (const auto [i, kind] : llvm::enumerate(kinds_)) {
    if (!isIdempotent(kind)) {
      outputs[i] = mlir::vector::makeArithReduction(b, b.getLoc(), kind, initial[i], outputs[i]);
    }
  }
  return outputs;
}

}  // namespace tilegauge::compiler
