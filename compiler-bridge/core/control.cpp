// scf and cf.

#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/RegionGraphTraits.h>

#include "compiler-bridge/core/lowering.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler::cores {
namespace {

namespace cf = mlir::cf;
namespace scf = mlir::scf;
using core::Value;
using Parts = SmallVector<Value>;

constexpr size_t kMaxSpeculated = 12;
constexpr int64_t kMaxUnrolledTrips = 8;
constexpr size_t kMaxUnrolledOps = 64;

void pass(Lowering& l, const Parts& to, mlir::ValueRange values) {
  l.b.assign(to, l.partsOf(values.getTypes(), l.boundsOf(values)));
}

/// Binds the values to registers of their own, which edges then write.
Parts receive(Lowering& l, mlir::ValueRange values) {
  Parts parts = l.allocateParts(values.getTypes());
  l.bind(values, l.fromParts(values.getTypes(), parts));
  return parts;
}

void lowerInto(Lowering& l, mlir::Region& region, mlir::TypeRange types, const Parts& results) {
  if (!region.empty()) l.b.assign(results, l.partsOf(types, lowerRegion(l, region, types)));
}

Value equals(Lowering& l, Value value, int64_t constant) {
  return l.b.compute(core::Operation::Equal, value, l.b.constant(constant, value.type));
}

/// The blocks of one region, which jump to each other.
class Graph {
 public:
  Graph(Lowering& l, mlir::TypeRange results) : l_(l), types_(results), results_(l.allocateParts(results)) {}

  Bounds lower(mlir::Region& region) {
    const Location outer = l_.b.location();
    // In this order, a value is lowered before its uses, and only loops jump backward.
    const llvm::ReversePostOrderTraversal<mlir::Block*> order(&region.front());
    for (mlir::Block* block : llvm::drop_begin(order))
      targets_[block] = {l_.b.label(), receive(l_, block->getArguments())};
    for (mlir::Block* block : order) {
      if (!block->isEntryBlock()) l_.b.place(targets_[block].label);
      l_.lowerBody(*block);
      if (const Location own = toLocation(block->back().getLoc()); !own.file.empty()) l_.b.setLocation(own);
      leave(&block->back());
      l_.b.setLocation(outer);
    }
    l_.b.place(end_);
    return l_.fromParts(types_, results_);
  }

 private:
  struct Target {
    core::Builder::Label label = 0;
    Parts arguments;
  };

  void go(mlir::Block* block, mlir::ValueRange arguments) {
    pass(l_, targets_[block].arguments, arguments);
    l_.b.jump(targets_[block].label);
  }

  void goIf(Value condition, mlir::Block* block, mlir::ValueRange arguments) {
    const core::Builder::Label otherwise = l_.b.label();
    l_.b.jumpUnless(condition, otherwise);
    go(block, arguments);
    l_.b.place(otherwise);
  }

  void leave(mlir::Operation* terminator) {
    if (auto branch = dyn_cast<cf::BranchOp>(terminator))
      return go(branch.getDest(), branch.getDestOperands());
    if (auto branch = dyn_cast<cf::CondBranchOp>(terminator)) {
      goIf(l_.valueOf(branch.getCondition()), branch.getTrueDest(), branch.getTrueDestOperands());
      return go(branch.getFalseDest(), branch.getFalseDestOperands());
    }
    if (auto choice = dyn_cast<cf::SwitchOp>(terminator)) {
      l_.laneOf(choice.getFlag().getType());
      for (const auto& [i, block] : llvm::enumerate(choice.getCaseDestinations())) {
        const int64_t key = choice.getCaseValues()->getValues<llvm::APInt>()[i].getSExtValue();
        goIf(equals(l_, l_.valueOf(choice.getFlag()), key), block, choice.getCaseOperands(i));
      }
      return go(choice.getDefaultDestination(), choice.getDefaultOperands());
    }
    if (terminator->getNumSuccessors() != 0) {
      l_.refuse(fmt::format("a core cannot execute '{}'", printed(terminator->getName())));
    }
    if (!types_.empty() && terminator->getNumOperands() == types_.size())
      pass(l_, results_, terminator->getOperands());
    l_.b.jump(end_);
  }

  Lowering& l_;
  mlir::TypeRange types_;
  Parts results_;
  core::Builder::Label end_ = l_.b.label();
  llvm::DenseMap<mlir::Block*, Target> targets_;
};

/// As compilers do, a loop of one trip, or a short one of plain ops, is written out.
std::optional<int64_t> tripsToUnroll(scf::ForOp op) {
  const auto count = op.getStaticTripCount();
  if (!count || count->ugt(kMaxUnrolledTrips)) return std::nullopt;
  const uint64_t trips = count->getZExtValue();
  const auto isPlain = [](mlir::Operation& inner) {
    return inner.getNumRegions() == 0 &&
           (mlir::isPure(&inner) ||
            llvm::is_contained({"affine", "memref", "vector"}, inner.getName().getDialectNamespace()));
  };
  const bool isShort =
      trips * op.getBody()->getOperations().size() <= kMaxUnrolledOps && llvm::all_of(*op.getBody(), isPlain);
  return trips == 1 || (trips > 1 && isShort) ? std::optional<int64_t>(trips) : std::nullopt;
}

void lowerFor(Lowering& l, scf::ForOp op) {
  l.laneOf(op.getInductionVar().getType());
  if (const auto trips = tripsToUnroll(op)) {
    Bounds carried = l.boundsOf(op.getInitArgs());
    Value induction = l.valueOf(op.getLowerBound());
    for (int64_t trip = 0; trip < *trips; ++trip) {
      l.bind(op.getInductionVar(), induction);
      l.bind(op.getRegionIterArgs(), carried);
      carried = lowerRegion(l, op.getRegion(), op.getResultTypes());
      induction = l.b.compute(core::Operation::Add, induction, l.valueOf(op.getStep()));
    }
    return l.bind(op.getResults(), carried);
  }
  const Parts carried = receive(l, op.getRegionIterArgs());
  pass(l, carried, op.getInitArgs());
  const auto body = [&](Value induction) {
    l.bind(op.getInductionVar(), induction);
    lowerInto(l, op.getRegion(), op.getResultTypes(), carried);
  };
  const Parts bounds = l.valuesOf({op.getLowerBound(), op.getUpperBound(), op.getStep()});
  l.b.loop(bounds[0], bounds[1], bounds[2], body, op.getUnsignedCmp());
  l.bind(op.getResults(), l.fromParts(op.getResultTypes(), carried));
}

/// One core takes the trips of a parallel loop in order.
void lowerNest(Lowering& l, mlir::LoopLikeOpInterface op, const std::function<void()>& body,
               size_t depth = 0) {
  const SmallVector<mlir::Value> inductions = *op.getLoopInductionVars();
  if (depth == inductions.size()) return body();
  const Value lower = l.indexOf((*op.getLoopLowerBounds())[depth]);
  const Value upper = l.indexOf((*op.getLoopUpperBounds())[depth]);
  l.b.loop(lower, upper, l.indexOf((*op.getLoopSteps())[depth]), [&](Value induction) {
    l.bind(inductions[depth], induction);
    lowerNest(l, op, body, depth + 1);
  });
}

void lowerParallel(Lowering& l, scf::ParallelOp op) {
  const Parts totals = receive(l, op.getResults());
  pass(l, totals, op.getInitVals());
  lowerNest(l, op, [&] {
    l.lowerBody(*op.getBody());
    mlir::Operation* reduce = op.getBody()->getTerminator();
    Bounds next;
    for (const auto& [total, part, region] :
         llvm::zip(op.getResults(), reduce->getOperands(), reduce->getRegions())) {
      l.bind(region.getArguments(), l.boundsOf({total, part}));
      next.append(lowerRegion(l, region, total.getType()));
    }
    l.b.assign(totals, l.partsOf(op.getResultTypes(), next));
  });
}

void lowerWhile(Lowering& l, scf::WhileOp op) {
  const Parts carried = receive(l, op.getBeforeArguments());
  pass(l, carried, op.getInits());
  const core::Builder::Label head = l.b.label();
  const core::Builder::Label exit = l.b.label();
  l.b.place(head);
  l.lowerBody(*op.getBeforeBody());
  const Bounds forwarded = l.boundsOf(op.getConditionOp().getArgs());
  l.b.jumpUnless(l.valueOf(op.getConditionOp().getCondition()), exit);
  l.bind(op.getAfterArguments(), forwarded);
  lowerInto(l, op.getAfter(), op.getInits().getTypes(), carried);
  l.b.jump(head);
  l.b.place(exit);
  l.bind(op.getResults(), forwarded);
}

/// As compilers do, a few cheap ops on each side are both run, and one result is selected.
bool isWorthSpeculating(mlir::Region& region) {
  return !region.empty() && llvm::hasNItemsOrLess(region.front(), kMaxSpeculated) &&
         llvm::all_of(region.front().without_terminator(), [](mlir::Operation& op) {
           const auto operation = operationOf(&op);
           return operation ? !llvm::is_contained(
                                  {core::Effort::Divide, core::Effort::FloatDivide, core::Effort::Function},
                                  core::effortOf(*operation))
                            : isa<mlir::arith::ArithDialect>(op.getDialect());
         });
}

void lowerIf(Lowering& l, scf::IfOp op) {
  const Value condition = l.valueOf(op.getCondition());
  const mlir::TypeRange types = op.getResultTypes();
  if (llvm::all_of(op->getRegions(), isWorthSpeculating)) {
    Parts parts = l.partsOf(types, lowerRegion(l, op.getThenRegion(), types));
    const Parts others = l.partsOf(types, lowerRegion(l, op.getElseRegion(), types));
    for (auto&& [part, other] : llvm::zip(parts, others)) part = l.b.select(condition, part, other);
    return l.bind(op.getResults(), l.fromParts(types, parts));
  }
  const Parts results = receive(l, op.getResults());
  std::function<void()> otherwise;
  if (!op.getElseRegion().empty()) otherwise = [&] { lowerInto(l, op.getElseRegion(), types, results); };
  l.b.ifThen(condition, [&] { lowerInto(l, op.getThenRegion(), types, results); }, otherwise);
}

void lowerSwitch(Lowering& l, scf::IndexSwitchOp op) {
  const Parts results = receive(l, op.getResults());
  const core::Builder::Label end = l.b.label();
  for (const auto& [key, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    const core::Builder::Label next = l.b.label();
    l.b.jumpUnless(equals(l, l.valueOf(op.getArg()), key), next);
    lowerInto(l, region, op.getResultTypes(), results);
    l.b.jump(end);
    l.b.place(next);
  }
  lowerInto(l, op.getDefaultRegion(), op.getResultTypes(), results);
  l.b.place(end);
}

}  // namespace

Bounds lowerRegion(Lowering& l, mlir::Region& region, mlir::TypeRange results) {
  const uint64_t stackBytes = l.stackBytes;
  Bounds bounds;
  if (region.hasOneBlock()) {
    l.lowerBody(region.front());
    if (!results.empty()) bounds = l.boundsOf(region.front().back().getOperands());
    if (bounds.size() != results.size()) l.refuse("a region of a core ends without its results");
  } else {
    bounds = Graph(l, results).lower(region);
  }
  l.stackBytes = stackBytes;
  return bounds;
}

bool lowerControl(Lowering& l, mlir::Operation* op) {
  bool isKnown = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case([&](scf::ForOp loop) { lowerFor(l, loop); })
      .Case([&](scf::WhileOp loop) { lowerWhile(l, loop); })
      .Case([&](scf::ParallelOp loop) { lowerParallel(l, loop); })
      .Case([&](scf::ForallOp loop) {
        if (loop.getNumResults() != 0) l.refuse("a core cannot execute 'scf.forall' on tensors");
        lowerNest(l, loop, [&] { lowerRegion(l, loop.getRegion(), {}); });
      })
      .Case([&](scf::IfOp choice) { lowerIf(l, choice); })
      .Case([&](scf::IndexSwitchOp choice) { lowerSwitch(l, choice); })
      .Case<scf::ExecuteRegionOp, mlir::memref::AllocaScopeOp>(
          [&](auto) { l.bind(op->getResults(), lowerRegion(l, op->getRegion(0), op->getResultTypes())); })
      .Case([&](cf::AssertOp assertion) {
        l.b.require(l.valueOf(assertion.getArg()),
                    {"assertion", "assertion failed: " + assertion.getMsg().str()});
      })
      .Case([&](mlir::func::CallOp call) { lowerCall(l, call); })
      .Default([&](auto) { isKnown = false; });
  return isKnown;
}

}  // namespace tilegauge::compiler::cores
