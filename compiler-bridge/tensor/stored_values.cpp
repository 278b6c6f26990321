#include "compiler-bridge/tensor/stored_values.h"

#include <map>

#include "compiler-bridge/tensor/loop_nest.h"

namespace tilegauge::compiler {
namespace {

// These bound the size of the code, and the depth to which `Elements` recurses.
constexpr size_t kMostCopiesOfArithmetic = 8;
constexpr size_t kMostCopiesOfView = 32;
constexpr double kMostRepeatedWork = 96;
constexpr int kDeepestChain = 128;
constexpr size_t kLargestCone = 256;
/// A guess at how often a loop reads what it captures.
constexpr double kTripsOfLoop = 1024;

/// How an op is read by those that come after it.
struct Demand {
  /// Elements computed, for each copy of the op's code. Readers at the same coordinates share a copy.
  std::map<size_t, double> copies;
  int depth = 0;
  bool byContraction = false;
};

/// The pointwise ops that a value is computed from, back to those that must be stored.
struct Cone {
  double work = 0;
  /// The last of those that is computed in the same block, and whether it is read element for element.
  Operation* anchor = nullptr;
  bool aligned = false;
};

double arithmeticOf(Operation* op) {
  double work = op->getNumRegions() == 0 && !isTensor(op->getResult(0)) ? 1 : 0;
  for (mlir::Region& region : op->getRegions()) {
    region.walk([&](Operation* inner) {
      if (inner->hasTrait<mlir::OpTrait::IsTerminator>()) return;
      const bool slow = isa<mlir::math::MathDialect>(inner->getDialect()) ||
                        isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemFOp>(inner);
      work += slow ? 12 : 1;
    });
  }
  return work;
}

/// Whether element i of the op's results reads element i of the source, and no other.
bool readsInPlace(Operation* op, Value source) {
  if (isReshape(op)) return true;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !llvm::is_contained(op->getOperands(), source)) return false;
  const mlir::AffineMap output = structured.getIndexingMapMatchingResult(op->getOpResult(0));
  return llvm::all_of(op->getOpOperands(), [&](mlir::OpOperand& operand) {
    return operand.get() != source || structured.getMatchingIndexingMap(&operand) == output;
  });
}

class Chooser {
 public:
  explicit Chooser(const FusionCosts& costs) : costs_(costs) {}

  void visit(Block& block) {
    for (const Value argument : block.getArguments()) {
      if (isTensor(argument)) stored.insert(argument);
    }
    for (Operation& op : block) patterns_[&op] = patternOf(&op, costs_);
    for (Operation& op : llvm::reverse(block.without_terminator())) visit(&op);
  }

  ValueSet stored;

 private:
  void visit(Operation* op) {
    if (op->getNumResults() == 0) return;
    Demand demand = demands_.lookup(op);
    if (mustStore(op) || (!sourcesOf(op).empty() && paysToStore(op, demand))) {
      for (const Value result : op->getResults()) {
        if (isTensor(result) || isAtTop(op)) stored.insert(result);
      }
      demand = {{{copyFor(0, op), static_cast<double>(sizeOf(op->getResult(0)))}}};
    }
    for (const Value source : sourcesOf(op)) passOn(op, demand, source);
    if (!isControlFlow(op)) return;
    for (mlir::Region& region : op->getRegions()) {
      if (!region.empty()) visit(region.front());
    }
  }

  static bool isAtTop(Operation* op) { return isa<mlir::func::FuncOp>(op->getParentOp()); }

  bool mustStore(Operation* op) const {
    if (patterns_.lookup(op) != Pattern::Pointwise || isGiven(op->getResult(0))) return true;
    // In a loop these update their destination in place.
    if (!isAtTop(op) && isa<tensor::InsertOp, tensor::InsertSliceOp>(op)) return true;
    const bool readsMemory = llvm::any_of(sourcesOf(op), isTensor) && isTensor(op->getResult(0));
    return llvm::any_of(op->getUsers(), [&](Operation* user) {
      return isa<mlir::func::ReturnOp>(user) || (readsMemory && isa<scf::YieldOp, scf::ConditionOp>(user));
    });
  }

  bool paysToStore(Operation* op, const Demand& demand) const {
    if (demand.depth >= kDeepestChain) return true;
    if (!isTensor(op->getResult(0))) return false;
    if (arithmeticOf(op) == 0) {
      return demand.copies.size() > kMostCopiesOfView && llvm::any_of(sourcesOf(op), isTensor);
    }
    if (demand.copies.size() > kMostCopiesOfArithmetic) return true;
    const auto size = static_cast<double>(sizeOf(op->getResult(0)));
    double repeated = -size;
    for (const auto& [copy, elements] : demand.copies) repeated += elements;
    if (repeated <= 0 && !demand.byContraction) return false;
    const Cone cone = coneOf(op);
    if (cone.aligned) return true;
    // It can join the reduction's dispatch, as a softmax's quotient does, and keep a contraction's loop
    // short.
    if (demand.byContraction && patterns_.lookup(cone.anchor) == Pattern::Reduction) return true;
    return cone.work > kMostRepeatedWork || repeated * cone.work > size * costs_.roundTrip + costs_.dispatch;
  }

  Cone coneOf(Operation* top) const {
    Cone cone;
    SmallVector<std::pair<Operation*, bool>> pending{{top, true}};
    llvm::DenseSet<Operation*> seen;
    while (!pending.empty() && seen.size() < kLargestCone) {
      const auto [op, aligned] = pending.pop_back_val();
      cone.work += arithmeticOf(op);
      for (const Value source : llvm::filter_to_vector(sourcesOf(op), isTensor)) {
        Operation* from = source.getDefiningOp();
        if (!from || from->getBlock() != top->getBlock() || isGiven(source)) {
          cone.work += 1;
        } else if (patterns_.lookup(from) == Pattern::Pointwise) {
          if (seen.insert(from).second) pending.emplace_back(from, aligned && readsInPlace(op, source));
        } else if (!cone.anchor || cone.anchor->isBeforeInBlock(from)) {
          cone.anchor = from;
          cone.aligned = aligned && readsInPlace(op, source) && patterns_.lookup(from) < Pattern::Scatter;
        }
      }
    }
    return cone;
  }

  /// Elements of the source that the op reads for each of its own.
  double readsPerElement(Operation* op, Value source) const {
    if (isControlFlow(op)) return kTripsOfLoop * static_cast<double>(sizeOf(source));
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    if (!structured || readsInPlace(op, source)) return 1;
    const auto trips = static_cast<double>(LoopNest(structured).reduced.size());
    return patterns_.lookup(op) == Pattern::Contraction ? trips / static_cast<double>(costs_.reuse) : trips;
  }

  void passOn(Operation* op, const Demand& demand, Value source) {
    if (!source.getDefiningOp()) return;
    Demand& theirs = demands_[source.getDefiningOp()];
    theirs.depth = std::max(theirs.depth, demand.depth + 1);
    if (sourcesOf(source.getDefiningOp()).empty()) return;
    const bool inPlace = readsInPlace(op, source);
    theirs.byContraction |=
        demand.byContraction || (patterns_.lookup(op) == Pattern::Contraction && !inPlace);
    const double reads = readsPerElement(op, source);
    for (const auto& [copy, elements] : demand.copies) {
      if (!isTensor(source) || inPlace) {
        theirs.copies[isTensor(source) ? copy : 0] = elements;
        continue;
      }
      for (const void* way : waysOfReading(op, source)) theirs.copies[copyFor(copy, way)] = elements * reads;
    }
  }

  /// One token for each set of coordinates at which the op reads the source.
  static SmallVector<const void*> waysOfReading(Operation* op, Value source) {
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    SmallVector<const void*> ways;
    for (mlir::OpOperand& use : source.getUses()) {
      if (structured && use.getOwner() == op) {
        ways.push_back(structured.getMatchingIndexingMap(&use).getAsOpaquePointer());
      } else if (op->isAncestor(use.getOwner())) {
        ways.push_back(&use);
      }
    }
    return ways;
  }

  size_t copyFor(size_t parent, const void* way) {
    return copies_.try_emplace({parent, way}, copies_.size() + 1).first->second;
  }

  const FusionCosts& costs_;
  llvm::DenseMap<Operation*, Pattern> patterns_;
  llvm::DenseMap<Operation*, Demand> demands_;
  llvm::DenseMap<std::pair<size_t, const void*>, size_t> copies_;
};

}  // namespace

ValueSet chooseStoredValues(mlir::func::FuncOp function, const FusionCosts& costs) {
  Chooser chooser(costs);
  chooser.visit(function.front());
  return std::move(chooser.stored);
}

bool isGiven(Value value) {
  if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
    return isTensor(value) && !isa<mlir::SplatElementsAttr>(constant.getValue());
  }
  return isa<mlir::BlockArgument>(value) || value.getDefiningOp<tensor::EmptyOp>();
}

Values storedSourcesOf(Operation* op, const ValueSet& stored) {
  llvm::SetVector<Value> reached;
  reached.insert_range(sourcesOf(op));
  Values found;
  for (size_t next = 0; next < reached.size(); ++next) {
    const Value value = reached[next];
    if (stored.contains(value)) {
      found.push_back(value);
    } else if (value.getDefiningOp()) {
      reached.insert_range(sourcesOf(value.getDefiningOp()));
    }
  }
  return found;
}

}  // namespace tilegauge::compiler
