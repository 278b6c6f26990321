#include "compiler-bridge/tensor/control_flow.h"

#include <llvm/ADT/TypeSwitch.h>

#include "compiler-bridge/tensor/stored_values.h"
#include "compiler-bridge/tensor/updates.h"

namespace tilegauge::compiler {
namespace {

Values tensorsOf(ValueRange values) { return Values(llvm::make_filter_range(values, isTensor)); }
Values scalarsOf(ValueRange values) { return Values(llvm::make_filter_range(values, std::not_fn(isTensor))); }

class Runner {
 public:
  Runner(Operation* outer, const ValueSet& stored, Placement& placement, Worker& worker)
      : stored_(stored),
        placement_(placement),
        outer_(outer),
        worker_(worker),
        b_(worker.builder()),
        elements_(worker.elements()) {}

  void runAll() {
    run(outer_);
    for (const Value result : scalarsOf(outer_->getResults())) copy(result, placement_.of(result));
  }

 private:
  bool isIn(Value value, const Place& place) {
    return stored_.contains(value) && placement_.of(value) == place;
  }

  void copy(Value value, const Place& to) {
    worker_.forEach(sizeOf(value), [&](const Index& position) {
      worker_.store(to, position, elements_.at(value, delinearize(position, shapeOf(value))));
    });
  }

  Place newPlace(Value result) {
    if (result.getDefiningOp() != outer_) placement_.assign(result, placement_.temporaryFor(result));
    return placement_.of(result);
  }

  /// Whether an op inside the outer one may turn the value's place into its own result's.
  bool mayTake(Operation* op, Value value) {
    if (op == outer_ || !value || !stored_.contains(value)) return false;
    const bool isOwn = outer_->isAncestor(value.getParentBlock()->getParentOp())
                           ? isa<mlir::BlockArgument>(value) || !isGiven(value)
                           : llvm::any_of(outer_->getResults(),
                                          [&](Value result) { return isIn(value, placement_.of(result)); });
    return isOwn && mayOverwrite(op, value, stored_);
  }

  /// Gives the op's result a place that holds the value: the value's own, if nothing needs that any more.
  Place takeOver(Operation* op, Value value, Value result) {
    if (mayTake(op, value)) {
      placement_.assign(result, placement_.of(value));
    } else if (const Place place = newPlace(result); !isIn(value, place)) {
      copy(value, place);
    }
    return placement_.of(result);
  }

  void placeResults(scf::IfOp branch) {
    ValueSet taken;
    for (const Value result : tensorsOf(branch.getResults())) {
      const Value earlier = earlierStateOf(result);
      if (mayTake(branch, earlier) && taken.insert(earlier).second) {
        placement_.assign(result, placement_.of(earlier));
      } else {
        newPlace(result);
      }
    }
  }

  void placeResults(scf::ForOp loop) {
    for (const auto [init, carried, result] :
         llvm::zip_equal(loop.getInitArgs(), loop.getRegionIterArgs(), loop.getResults())) {
      if (isTensor(result)) placement_.assign(carried, takeOver(loop, init, result));
    }
  }

  void placeResults(scf::WhileOp loop) {
    llvm::DenseMap<mlir::OpOperand*, Place> shared;
    for (const auto [number, result] : llvm::enumerate(loop.getResults())) {
      if (!isTensor(result)) continue;
      mlir::OpOperand* init = initOf(loop, number);
      if (init && !shared.contains(init)) {
        shared[init] = takeOver(loop, init->get(), result);
      } else {
        newPlace(result);
      }
      placement_.assign(loop.getAfterArguments()[number], placement_.of(result));
    }
    for (const auto [init, carried] : llvm::zip_equal(loop->getOpOperands(), loop.getBeforeArguments())) {
      if (!isTensor(carried)) continue;
      placement_.assign(carried,
                        shared.contains(&init) ? shared[&init] : takeOver(loop, init.get(), carried));
    }
  }

  /// Copies what a terminator passes on to where its receivers are, as if all at once.
  Values passOn(ValueRange values, ValueRange receivers) {
    const Values scalars =
        llvm::map_to_vector(scalarsOf(values), [&](Value v) { return elements_.scalar(v); });
    const Values targets = tensorsOf(receivers);
    SmallVector<std::tuple<Value, Place, std::optional<Place>>> moves;
    for (const auto [value, target] : llvm::zip_equal(tensorsOf(values), targets)) {
      if (isIn(value, placement_.of(target))) continue;
      auto& [from, to, aside] = moves.emplace_back(value, placement_.of(target), std::nullopt);
      if (llvm::any_of(targets, [&](Value other) { return isIn(value, placement_.of(other)); })) {
        copy(value, aside.emplace(placement_.temporaryFor(value)));
      }
    }
    for (const auto& [value, to, aside] : moves) {
      if (!aside) {
        copy(value, to);
        continue;
      }
      worker_.forEach(to.size, [&](const Index& i) { worker_.store(to, i, worker_.load(*aside, i)); });
    }
    return scalars;
  }

  void runControlFlow(Operation* op) {
    const Values operands =
        llvm::map_to_vector(scalarsOf(op->getOperands()), [&](Value v) { return elements_.scalar(v); });
    llvm::TypeSwitch<Operation*>(op).Case<scf::IfOp, scf::ForOp, scf::WhileOp>(
        [&](auto each) { placeResults(each); });
    const Values results = scalarsOf(op->getResults());
    Operation* copied = b_.insert(
        Operation::create(op->getLoc(), op->getName(), ValueRange(results).getTypes(), operands,
                          mlir::NamedAttrList(), op->getPropertiesStorage(), {}, op->getNumRegions()));
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), copied->getRegions())) {
      if (!from.empty()) runRegion(from.front(), to);
    }
    for (const auto [result, value] : llvm::zip_equal(results, copied->getResults()))
      elements_.bind(result, value);
  }

  void runRegion(Block& block, mlir::Region& region) {
    const Builder::InsertionGuard outside(b_);
    Block* copied = b_.createBlock(&region);
    for (const Value argument : scalarsOf(block.getArguments())) {
      elements_.bind(argument, copied->addArgument(argument.getType(), argument.getLoc()));
    }
    for (Operation& op : block.without_terminator()) run(&op);
    Operation* exit = block.getTerminator();
    const Builder::At here(b_, exit->getLoc());
    Operation* parent = block.getParentOp();
    if (auto condition = dyn_cast<scf::ConditionOp>(exit)) {
      const Value proceed = elements_.scalar(condition.getCondition());
      scf::ConditionOp::create(b_, proceed, passOn(condition.getArgs(), parent->getResults()));
    } else if (auto whileLoop = dyn_cast<scf::WhileOp>(parent)) {
      scf::YieldOp::create(b_, passOn(exit->getOperands(), whileLoop.getBeforeArguments()));
    } else {
      scf::YieldOp::create(b_, passOn(exit->getOperands(), parent->getResults()));
    }
  }

  void run(Operation* op) {
    const Builder::At here(b_, op->getLoc());
    if (isControlFlow(op)) {
      runControlFlow(op);
    } else if (!isTensor(op->getResult(0))) {
      // Now, for the memory that it reads may change.
      for (const Value result : op->getResults()) elements_.bind(result, elements_.scalar(result));
    } else if (stored_.contains(op->getResult(0)) && !isGiven(op->getResult(0))) {
      runStored(op);
    }
  }

  void runStored(Operation* op) {
    if (scatters(op)) {
      for (const Value result : op->getResults()) takeOver(op, earlierStateOf(result), result);
      worker_.forEach(tripsOfScatter(op),
                      [&](const Index& trip) { runTripOfScatter(op, trip, placement_, worker_); });
      return;
    }
    for (const Value result : op->getResults()) {
      const Place place = newPlace(result);
      worker_.forEach(sizeOf(result), [&](const Index& position) {
        worker_.store(place, position, elements_.compute(result, delinearize(position, shapeOf(result))));
      });
    }
  }

  const ValueSet& stored_;
  Placement& placement_;
  Operation* outer_;
  Worker& worker_;
  Builder& b_;
  Elements& elements_;
};

}  // namespace

void runInOrder(Operation* op, const ValueSet& stored, Placement& placement, Worker& worker) {
  Runner(op, stored, placement, worker).runAll();
}

}  // namespace tilegauge::compiler
