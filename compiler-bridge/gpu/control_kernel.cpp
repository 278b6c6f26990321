#include "compiler-bridge/gpu/control_kernel.h"

#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/gpu/scatter_kernel.h"
#include "compiler-bridge/tensor/stored_values.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kMostThreads = 256;

Values tensorsOf(ValueRange values) { return Values(llvm::make_filter_range(values, isTensor)); }
Values scalarsOf(ValueRange values) { return Values(llvm::make_filter_range(values, std::not_fn(isTensor))); }

/// One thread needs no barriers, so code that works an element at a time gets no more.
int64_t threadsFor(Operation* outer, const GpuProgram& program) {
  int64_t widest = 1;
  outer->walk([&](Operation* op) {
    if (isControlFlow(op) || isa<tensor::InsertOp>(op) || op->getNumResults() == 0) return;
    const Value result = op->getResult(0);
    if (!program.stored().contains(result) || isGiven(result)) return;
    widest = std::max(widest, sizeOf(isa<tensor::InsertSliceOp>(op) ? op->getOperand(0) : result));
  });
  if (widest == 1) return 1;
  return std::min<int64_t>({static_cast<int64_t>(llvm::alignTo(widest, kLanesPerWarp)), kMostThreads,
                            program.spec().maxThreadsPerBlock});
}

class ControlKernel {
 public:
  ControlKernel(GpuProgram& program, Operation* outer)
      : stored_(program.stored()),
        placement_(program.placement()),
        outer_(outer),
        threads_(threadsFor(outer, program)),
        kernel_(program, outer->getLoc(), 1, threads_, GlobalMemory::Order::Strict),
        b_(kernel_.builder()),
        elements_(kernel_.elements()) {}

  void launch() {
    runControlFlow(outer_);
    for (const Value result : scalarsOf(outer_->getResults())) copy(result, placement_.of(result));
    kernel_.launch("control");
  }

 private:
  /// The first barrier keeps the writes from overtaking a slower thread's reads.
  void forEach(int64_t count, function_ref<void(const Index&)> body) {
    if (threads_ > 1) kernel_.barrier();
    b_.loop(divideCeilSigned(count, threads_), 1, {}, [&](const Index& round, ValueRange) {
      const Index number = round * threads_ + kernel_.thread();
      b_.when(Guard().within(number, 0, count), [&] { body(b_.narrow(number, count)); });
      return Values();
    });
    if (threads_ > 1) kernel_.barrier();
  }

  void copy(Value value, const Place& to) {
    forEach(sizeOf(value), [&](const Index& position) {
      kernel_.memory().store(to, position, elements_.at(value, delinearize(position, shapeOf(value))));
    });
  }

  bool isIn(Value value, const Place& place) {
    return stored_.contains(value) && placement_.of(value) == place;
  }

  Place newPlace(Value result) {
    if (result.getDefiningOp() != outer_) placement_.assign(result, placement_.temporaryFor(result));
    return placement_.of(result);
  }

  /// Whether all that reads the value, apart from one operand, is over before that operand's op starts.
  bool isLastRead(Value value, const mlir::OpOperand& last) const {
    Operation* op = last.getOwner();
    return llvm::all_of(value.getUses(), [&](mlir::OpOperand& use) {
      if (&use == &last) return true;
      Operation* reader = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
      if (!reader->isBeforeInBlock(op)) return false;
      return llvm::all_of(tensorsOf(reader->getResults()), [&](Value result) {
        return stored_.contains(result) ||
               (llvm::none_of(result.getUses(), [&](auto& u) { return &u == &last; }) &&
                isLastRead(result, last));
      });
    });
  }

  /// Gives the result a place that holds the operand: the operand's own, if nothing needs that any more.
  Place takeOver(mlir::OpOperand& operand, Value result) {
    Value value = operand.get();
    const bool isLocal =
        operand.getOwner() != outer_ && value.getParentBlock() == operand.getOwner()->getBlock();
    const bool isOwned = stored_.contains(value) && (isa<mlir::BlockArgument>(value) || !isGiven(value));
    if (isLocal && isOwned && isLastRead(value, operand)) {
      placement_.assign(result, placement_.of(value));
    } else {
      copy(value, newPlace(result));
    }
    return placement_.of(result);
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
      forEach(to.size,
              [&](const Index& i) { kernel_.memory().store(to, i, kernel_.memory().load(*aside, i)); });
    }
    return scalars;
  }

  void runControlFlow(Operation* op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    auto whileLoop = dyn_cast<scf::WhileOp>(op);
    const Values operands =
        llvm::map_to_vector(scalarsOf(op->getOperands()), [&](Value v) { return elements_.scalar(v); });
    for (const mlir::OpResult result : op->getResults()) {
      if (!isTensor(result)) continue;
      if (loop) {
        placement_.assign(loop.getRegionIterArg(result.getResultNumber()),
                          takeOver(*loop.getTiedLoopInit(result), result));
      } else if (const Place place = newPlace(result); whileLoop) {
        placement_.assign(whileLoop.getAfterArguments()[result.getResultNumber()], place);
      }
    }
    if (whileLoop) {
      for (const auto [init, argument] :
           llvm::zip_equal(op->getOpOperands(), whileLoop.getBeforeArguments())) {
        if (isTensor(argument)) takeOver(init, argument);
      }
    }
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
    if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
      const Place place = takeOver(insert.getDestMutable(), insert);
      const Value slice = insert.getSource();
      forEach(sizeOf(slice), [&](const Index& position) {
        const Indices inner = delinearize(position, shapeOf(slice));
        const Indices outer = coordinatesInWhole(elements_, insert, insert, slice, inner);
        kernel_.memory().store(place, linearize(outer, shapeOf(insert)), elements_.at(slice, inner));
      });
    } else if (auto insert = dyn_cast<tensor::InsertOp>(op)) {
      const Place place = takeOver(insert.getDestMutable(), insert);
      Indices coordinates;
      for (const auto [index, size] : llvm::zip_equal(insert.getIndices(), shapeOf(insert))) {
        coordinates.push_back(elements_.offset(index, size));
      }
      forEach(1, [&](const Index&) {
        kernel_.memory().store(place, linearize(coordinates, shapeOf(insert)),
                               elements_.scalar(insert.getScalar()));
      });
    } else if (auto scatter = dyn_cast<linalg::LinalgOp>(op); scatter && !LoopNest(scatter).isRegular) {
      for (mlir::OpOperand& init : scatter.getDpsInitsMutable())
        takeOver(init, scatter.getTiedOpResult(&init));
      forEach(LoopNest(scatter).kept.size(),
              [&](const Index& trip) { scatterFrom(kernel_, placement_, scatter, trip); });
    } else {
      for (const Value result : op->getResults()) {
        const Place place = newPlace(result);
        forEach(sizeOf(result), [&](const Index& position) {
          kernel_.memory().store(place, position,
                                 elements_.compute(result, delinearize(position, shapeOf(result))));
        });
      }
    }
  }

  const ValueSet& stored_;
  Placement& placement_;
  Operation* outer_;
  int64_t threads_;
  Kernel kernel_;
  Builder& b_;
  Elements& elements_;
};

}  // namespace

void launchControlFlow(GpuProgram& program, Operation* op) { ControlKernel(program, op).launch(); }

}  // namespace tilegauge::compiler
