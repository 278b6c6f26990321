#include "compiler-bridge/aie/passes/control_flow.h"

#include <fmt/format.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "compiler-bridge/aie/passes/trips.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::amdaie {
namespace {

using compiler::unsupported;
using mlir::Operation;
using mlir::OpFoldResult;
using mlir::Value;

constexpr int64_t kMaxSteps = 1 << 20;

bool isArithmetic(Operation* op) {
  return op->getNumResults() == 1 && op->getResult(0).getType().isIntOrIndex() && op->getNumRegions() == 0 &&
         mlir::isMemoryEffectFree(op);
}

}  // namespace

void ControlFlow::run(mlir::Block& block) {
  for (Operation& op : block) {
    if (op.hasTrait<mlir::OpTrait::IsTerminator>()) break;
    step(&op);
    if (llvm::isa<mlir::scf::ForOp, mlir::scf::ForallOp>(op)) {
      runLoop(&op);
    } else if (auto branch = llvm::dyn_cast<mlir::scf::IfOp>(op)) {
      mlir::Block* taken =
          integerOf(branch.getCondition(), &op) != 0 ? branch.thenBlock() : branch.elseBlock();
      if (taken == nullptr) continue;
      run(*taken);
      assign(op.getResults(), taken->getTerminator()->getOperands());
    } else if (isArithmetic(&op)) {
      fold(&op);
    } else if (op.getNumRegions() != 0 || !mlir::isMemoryEffectFree(&op)) {
      execute(&op);
    }
  }
}

int64_t ControlFlow::integerOf(OpFoldResult entry, Operation* user) {
  if (const auto value = llvm::dyn_cast<Value>(entry)) entry = lookUp(value);
  const std::optional<int64_t> integer = mlir::getConstantIntValue(entry);
  if (!integer) unsupported(user, "an operand does not follow from constants and the loops around it");
  return *integer;
}

Value ControlFlow::originOf(Value value) {
  const Value origin = llvm::dyn_cast_if_present<Value>(known_.lookup(value));
  return origin ? origin : value;
}

OpFoldResult ControlFlow::lookUp(Value value) {
  // What stands outside the code that runs is folded when it is first needed, operands first.
  const auto isOpen = [&](Value each) {
    return !known_.contains(each) && each.getDefiningOp() != nullptr && isArithmetic(each.getDefiningOp());
  };
  llvm::SmallVector<Value> open;
  if (isOpen(value)) open.push_back(value);
  while (!open.empty()) {
    Operation* op = open.back().getDefiningOp();
    const auto operand = llvm::find_if(op->getOperands(), isOpen);
    if (operand != op->getOperands().end()) {
      step(op);
      open.push_back(*operand);
    } else {
      fold(op);
      open.pop_back();
    }
  }
  return known_.lookup_or(value, value);
}

void ControlFlow::fold(Operation* op) {
  const auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return llvm::dyn_cast<mlir::Attribute>(lookUp(operand)); });
  OpFoldResult result = op->getResult(0);
  llvm::SmallVector<OpFoldResult> folded;
  if (!llvm::is_contained(operands, nullptr) && mlir::succeeded(op->fold(operands, folded)) &&
      !folded.empty()) {
    const auto value = llvm::dyn_cast<Value>(folded.front());
    result = value ? lookUp(value) : folded.front();
  }
  known_[op->getResult(0)] = result;
}

void ControlFlow::assign(mlir::ValueRange targets, mlir::ValueRange sources) {
  const auto values = llvm::map_to_vector(sources, [&](Value source) { return lookUp(source); });
  for (const auto [target, value] : llvm::zip(targets, values)) known_[target] = value;
}

void ControlFlow::runLoop(Operation* loop) {
  const auto trips = tripsOf(loop, [&](Value value) { return integerOf(value, loop); });
  if (!trips) unsupported(loop, "a loop is modelled only with a positive step");
  int64_t count = 1;
  for (const Trips& each : *trips) count = pattern::times(count, each.count);

  auto carrier = llvm::dyn_cast<mlir::scf::ForOp>(loop);
  if (carrier) assign(carrier.getRegionIterArgs(), carrier.getInitArgs());
  for (int64_t trip = 0; trip < count; ++trip) {
    step(loop);
    int64_t rest = trip;
    for (const Trips& each : llvm::reverse(*trips)) {
      const int64_t value = pattern::plus(each.first, pattern::times(rest % each.count, each.step));
      known_[each.variable] = mlir::IntegerAttr::get(each.variable.getType(), value);
      rest /= each.count;
    }
    run(loop->getRegion(0).front());
    if (carrier) assign(carrier.getRegionIterArgs(), carrier.getYieldedValues());
  }
  if (carrier) assign(carrier.getResults(), carrier.getRegionIterArgs());
}

void ControlFlow::step(Operation* op) {
  if (++steps_ > kMaxSteps) unsupported(op, fmt::format("the control code runs more than {} ops", kMaxSteps));
}

}  // namespace tilegauge::amdaie
