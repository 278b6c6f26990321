#include "compiler-bridge/tensor/updates.h"

#include "compiler-bridge/tensor/loop_nest.h"

namespace tilegauge::compiler {
namespace {

/// The state with which a value's history enters the op, or null if it begins inside.
Value stateOnEntry(Value value, Operation* op) {
  while (value && value.getDefiningOp() && op->isAncestor(value.getDefiningOp()))
    value = earlierStateOf(value);
  return value;
}

bool isOverBefore(Operation* reader, Operation* update) {
  for (Operation* around = update;; around = around->getParentOp()) {
    Operation* peer = around->getBlock()->findAncestorOpInBlock(*reader);
    if (peer) return peer == around ? isa<scf::IfOp>(around) : peer->isBeforeInBlock(around);
  }
}

size_t usesWithin(Operation* op, Value value) {
  return llvm::count_if(value.getUsers(), [&](Operation* user) { return op->isAncestor(user); });
}

bool isReadFrom(Operation* op, Value value) {
  return llvm::any_of(value.getUsers(), [&](Operation* user) {
    return !op->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(op);
  });
}

/// Stores the values that are computed from `state` before the update, and read in or after it.
void storeWhatOutlives(Value state, Operation* update, ValueSet& stored) {
  llvm::SetVector<Value> reached;
  reached.insert(state);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation* user : Value(reached[next]).getUsers()) {
      Operation* reader = update->getBlock()->findAncestorOpInBlock(*user);
      if (!reader->isBeforeInBlock(update) || stored.contains(reader->getResult(0))) continue;
      if (llvm::any_of(reader->getResults(), [&](Value result) { return isReadFrom(update, result); })) {
        stored.insert_range(reader->getResults());
      } else {
        reached.insert_range(reader->getResults());
      }
    }
  }
}

}  // namespace

mlir::OpOperand* initOf(scf::WhileOp loop, unsigned result) {
  const Value entering = stateOnEntry(loop.getConditionOp().getArgs()[result], loop);
  auto argument = llvm::dyn_cast_or_null<mlir::BlockArgument>(entering);
  const bool isCarried = argument && argument.getOwner() == loop.getBeforeBody();
  return isCarried ? &loop->getOpOperand(argument.getArgNumber()) : nullptr;
}

Value earlierStateOf(Value result) {
  Operation* op = result.getDefiningOp();
  if (!op) return {};
  const unsigned number = cast<mlir::OpResult>(result).getResultNumber();
  if (isReshape(op)) return op->getOperand(0);
  if (isa<tensor::InsertOp, tensor::InsertSliceOp>(op)) return op->getOperand(1);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    return LoopNest(structured).isRegular ? Value() : structured.getDpsInits()[number];
  }
  if (auto loop = dyn_cast<scf::ForOp>(op)) return loop.getInitArgs()[number];
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    mlir::OpOperand* init = initOf(loop, number);
    return init ? init->get() : Value();
  }
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    const Value entering = stateOnEntry(branch.thenYield().getOperand(number), op);
    return entering ? entering : stateOnEntry(branch.elseYield().getOperand(number), op);
  }
  return {};
}

bool mayOverwrite(Operation* update, Value value, const ValueSet& stored) {
  for (Operation* around = update; around->getBlock() != value.getParentBlock();
       around = around->getParentOp()) {
    if (!isa<scf::IfOp>(around->getParentOp())) return false;
  }
  if (!isa<scf::IfOp>(update) && usesWithin(update, value) > 1) return false;
  llvm::SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation* reader : Value(reached[next]).getUsers()) {
      if (next == 0 && reader == update) continue;
      if (!isOverBefore(reader, update)) return false;
      // What a payload captures is read wherever its op is computed.
      while (!isControlFlow(reader->getParentOp()) && !isa<mlir::func::FuncOp>(reader->getParentOp())) {
        reader = reader->getParentOp();
      }
      for (const Value result : reader->getResults()) {
        if (isTensor(result) && !stored.contains(result)) reached.insert(result);
      }
    }
  }
  return true;
}

Values keepInPlace(Value argument, Value last, ValueSet& stored) {
  // Each state, with the op that overwrites it. A reshape overwrites nothing.
  SmallVector<std::pair<Value, Operation*>> deadlines;
  Values states;
  Operation* update = nullptr;
  for (Value state = last; state != argument;) {
    const Value earlier = earlierStateOf(state);
    if (!earlier) return {};
    states.push_back(state);
    Operation* op = state.getDefiningOp();
    if (!isReshape(op)) update = op;
    if (update) {
      const auto isLate = [&](Operation* user) {
        return update->isBeforeInBlock(update->getBlock()->findAncestorOpInBlock(*user));
      };
      const size_t allowed = op != update ? 0 : isa<scf::IfOp>(op) ? SIZE_MAX : 1;
      if (llvm::any_of(earlier.getUsers(), isLate) || usesWithin(update, earlier) > allowed) return {};
      deadlines.emplace_back(earlier, update);
    }
    state = earlier;
  }
  stored.insert_range(states);
  for (const auto& [state, deadline] : deadlines) storeWhatOutlives(state, deadline, stored);
  return states;
}

}  // namespace tilegauge::compiler
