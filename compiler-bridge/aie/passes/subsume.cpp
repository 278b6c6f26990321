#include <mlir/Dialect/Affine/IR/AffineOps.h>

#include <numeric>

#include "compiler-bridge/aie/passes/budget.h"
#include "compiler-bridge/aie/passes/rewrites.h"
#include "compiler-bridge/aie/passes/trips.h"
#include "isa/aie/limits.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {
namespace {

using mlir::AffineExpr;
using mlir::AffineExprKind;
using mlir::Value;
using pattern::plus;
using pattern::Symbolic;
using pattern::times;

/// An offset's value on the first trip, and what one trip of each induction variable adds.
struct Progression {
  int64_t first = 0;
  llvm::SmallVector<int64_t, 2> steps;
};

/// iree-amd-aie follows `d`, `d * a` and `d * a + b`, where neither constant is negative.
bool isScaleAndBias(AffineExpr expression) {
  for (const AffineExprKind kind : {AffineExprKind::Add, AffineExprKind::Mul}) {
    if (expression.getKind() != kind) continue;
    const auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
    const auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
    if (!constant || constant.getValue() < 0) return false;
    expression = binary.getLHS();
  }
  return llvm::isa<mlir::AffineDimExpr, mlir::AffineSymbolExpr>(expression);
}

/// Works out one copy's patterns for all the trips of the loop around it.
class Subsumer {
 public:
  Subsumer(DoublyStridedOp op, llvm::ArrayRef<Trips> trips, const DmaOptions& options)
      : op_(op), loop_(op->getParentOp()), trips_(trips), options_(options) {}

  std::optional<Symbolic> subsume(Side side) {
    const Budget budget(op_, side, options_);
    Symbolic inner = symbolicOf(op_.getAccess(side));
    if (!budget.isKnown() || !pattern::shapeOf(inner)) return std::nullopt;
    if (!options_.isExact && !hasRoom(inner, budget)) return std::nullopt;
    if (inner.empty()) return inner;

    const bool hasUnknownOffset = !pattern::stridedOf(inner);
    const std::optional<std::vector<llvm::SmallVector<int64_t, 1>>> strides = takeStrides(inner);
    if (!strides) return std::nullopt;
    Symbolic whole;
    for (const auto& [number, trips, own] : llvm::enumerate(trips_, *strides)) {
      if (trips.count == 1) continue;
      if (own.empty() && number > 0 && hasUnknownOffset && keepsZeroOutermost()) return std::nullopt;
      if (options_.isExact || own.empty()) {
        whole.push_back({{0}, {trips.count}, {std::accumulate(own.begin(), own.end(), int64_t{0}, plus)}});
        continue;
      }
      for (const int64_t stride : own) whole.push_back({{0}, {trips.count}, {stride}});
      multipliesTrips_ |= own.size() > 1;
    }
    if (llvm::any_of(whole,
                     [](const pattern::Axis& axis) { return pattern::isSaturated(axis.stride.value); }))
      return std::nullopt;
    llvm::append_range(whole, inner);
    if (options_.isExact) return budget.legalForm(whole);
    return budget.isInRange(*pattern::shapeOf(whole)) ? std::optional(whole) : std::nullopt;
  }

  /// Whether a variable that moves several offsets became several dimensions.
  bool multipliesTrips() const { return multipliesTrips_; }

 private:
  bool keepsZeroOutermost() {
    return options_.onlyZeroStrideOnOuterDim && !options_.isExact && !op_.isCircular();
  }

  bool hasRoom(const Symbolic& inner, const Budget& budget) {
    if (keepsZeroOutermost() && !inner.empty() && inner.front().stride.is(0)) return false;
    const auto isTooLong = [](const Trips& trips) { return trips.count > aie::kMaxRuns; };
    if (!op_.isCircular() && llvm::any_of(trips_, isTooLong)) return false;
    return !budget.exceedsDimensions(
        llvm::count_if(inner, [](const pattern::Axis& axis) { return !axis.size.is(1); }) +
        llvm::count_if(trips_, [](const Trips& trips) { return trips.count != 1; }));
  }

  /// Sets each offset that moves to its first value. For each variable, returns how far it moves each of
  /// them.
  std::optional<std::vector<llvm::SmallVector<int64_t, 1>>> takeStrides(Symbolic& inner) const {
    std::vector<llvm::SmallVector<int64_t, 1>> strides(trips_.size());
    for (pattern::Axis& axis : inner) {
      if (axis.offset.isConstant()) continue;
      Value offset = Value::getFromOpaquePointer(axis.offset.symbol);
      if (!loop_->isAncestor(offset.getParentBlock()->getParentOp())) continue;
      const std::optional<Progression> progression = progressionOf(offset, 0);
      if (!progression || progression->first < 0 || pattern::isSaturated(progression->first))
        return std::nullopt;
      axis.offset = {progression->first};
      for (const auto& [own, step] : llvm::zip(strides, progression->steps)) {
        if (step < 0) return std::nullopt;
        if (step > 0) own.push_back(times(step, axis.stride.value));
      }
    }
    return strides;
  }

  std::optional<Progression> progressionOf(Value value, int depth) const {
    constexpr int kMaxDepth = 4;
    Progression result{0, llvm::SmallVector<int64_t, 2>(trips_.size())};
    if (const std::optional<int64_t> constant = mlir::getConstantIntValue(value)) {
      result.first = *constant;
      return result;
    }
    for (const auto& [step, trips] : llvm::zip(result.steps, trips_)) {
      if (trips.variable != value) continue;
      result.first = trips.first;
      step = trips.step;
      return result;
    }
    auto apply = value.getDefiningOp<mlir::affine::AffineApplyOp>();
    if (!apply || depth == kMaxDepth) return std::nullopt;
    const AffineExpr expression = apply.getAffineMap().getResult(0);
    if (!options_.isExact && (depth > 0 || !isScaleAndBias(expression))) return std::nullopt;
    return progressionOf(expression, apply, depth);
  }

  std::optional<Progression> progressionOf(AffineExpr expression, mlir::affine::AffineApplyOp apply,
                                           int depth) const {
    if (const auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
      return Progression{constant.getValue(), llvm::SmallVector<int64_t, 2>(trips_.size())};
    if (const auto dim = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
      return progressionOf(apply.getDimOperands()[dim.getPosition()], depth + 1);
    if (const auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
      return progressionOf(apply.getSymbolOperands()[symbol.getPosition()], depth + 1);

    const auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
    const bool isSum = binary.getKind() == AffineExprKind::Add;
    const bool isScaled =
        binary.getKind() == AffineExprKind::Mul && llvm::isa<mlir::AffineConstantExpr>(binary.getRHS());
    std::optional<Progression> left =
        isSum || isScaled ? progressionOf(binary.getLHS(), apply, depth) : std::nullopt;
    const std::optional<Progression> right =
        left ? progressionOf(binary.getRHS(), apply, depth) : std::nullopt;
    if (!right) return std::nullopt;
    left->first = isSum ? plus(left->first, right->first) : times(left->first, right->first);
    for (const auto& [step, other] : llvm::zip(left->steps, right->steps))
      step = isSum ? plus(step, other) : times(step, right->first);
    return left;
  }

  DoublyStridedOp op_;
  mlir::Operation* loop_;
  llvm::ArrayRef<Trips> trips_;
  const DmaOptions& options_;
  bool multipliesTrips_ = false;
};

/// Whether all that is no part of a pattern exists before the loop, and only waits use its tokens.
bool canLeave(DoublyStridedOp op) {
  llvm::SmallVector<Value> needs{connectionOf(op)};
  if (auto task = llvm::dyn_cast<NpuDmaCpyNdOp>(op.getOperation())) {
    if (!llvm::all_of(task->getUsers(), llvm::IsaPred<NpuDmaWaitOp>)) return false;
    needs.append({task.getTarget(), task.getTargetBdId(), task.getSource(), task.getSourceBdId()});
  }
  return llvm::none_of(needs, [&](Value value) {
    return value && op->getParentOp()->isAncestor(value.getParentBlock()->getParentOp());
  });
}

}  // namespace

bool subsumeLoop(DoublyStridedOp op, const DmaOptions& options) {
  const auto trips = tripsOf(op->getParentOp());
  if (!trips || llvm::any_of(*trips, [](const Trips& each) { return each.count == 0; })) return false;
  if (!canLeave(op) || (options.isExact && hasImplicitLength(op))) return false;
  Subsumer subsumer(op, *trips, options);
  const std::optional<Symbolic> target = subsumer.subsume(Side::Target);
  const std::optional<Symbolic> source = target ? subsumer.subsume(Side::Source) : std::nullopt;
  if (!source) return false;

  // This is no diagnostic of MLIR's, so that a test written for iree-opt sees the ones that it expects.
  if (subsumer.multipliesTrips()) {
    llvm::errs() << op.getLoc()
                 << ": warning: one induction variable moves several offsets. As in iree-amd-aie, "
                 << "each gets a dimension of its own, which changes the addresses; exact=true keeps them\n";
  }
  op.setAccess(Side::Target, accessOf(op.getContext(), *target));
  op.setAccess(Side::Source, accessOf(op.getContext(), *source));
  op->moveBefore(op->getParentOp());
  return true;
}

}  // namespace tilegauge::amdaie
