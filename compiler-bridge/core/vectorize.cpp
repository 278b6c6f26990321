#include "compiler-bridge/core/lanes.h"
#include "compiler-bridge/core/nest.h"

namespace tilegauge::compiler::cores {
namespace {

using core::Value;
using enum core::Operation;

/// Several of a machine's registers, as in an unrolled loop. Long vectors are also quick to interpret.
constexpr int64_t kLanes = 256;
/// Where the count is not known, what is left over goes one by one.
constexpr int64_t kDynamicLanes = 16;

bool takesVectors(mlir::Operation& op) {
  const auto isScalar = [](mlir::Type type) {
    return type.isIndex() || (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
  };
  return llvm::all_of(op.getResultTypes(), isScalar) && llvm::all_of(op.getOperandTypes(), isScalar) &&
         (isa<mlir::linalg::IndexOp>(op) ||
          llvm::is_contained({"arith", "math", "index", "ub"}, op.getName().getDialectNamespace()));
}

class Vectorizer {
 public:
  Vectorizer(Lowering& l, const Nest& nest)
      : l_(l), nest_(nest), body_(*nest.op.getBlock()), point_(nest.counts.size(), l.b.constant(0)) {}

  bool lower() {
    if (!llvm::all_of(body_.without_terminator(), takesVectors)) return false;
    const bool mayReduce =
        llvm::all_of(llvm::seq(nest_.op.getNumDpsInits()), [&](int64_t i) { return combinerOf(i); });
    SmallVector<size_t> candidates;
    for (size_t loop = point_.size(); loop-- > 0;) {
      if (countOf(loop) != 1 && (nest_.isParallel(loop) || (mayReduce && isReduced(loop))))
        candidates.push_back(loop);
    }
    if (candidates.empty()) return false;
    std::ranges::sort(candidates, {}, [&](size_t loop) { return std::pair(distanceOf(loop), ~loop); });
    inner_ = candidates.front();
    isReducing_ = !nest_.isParallel(inner_);

    int64_t lanes = countOf(inner_).value_or(kLanes + 1);
    for (const size_t loop : llvm::drop_begin(candidates)) {
      if (isReducing_ || !nest_.isParallel(loop)) continue;
      if (lanes <= 0 || countOf(loop).value_or(0) <= 0 || *countOf(loop) > kLanes / lanes) break;
      lanes *= *countOf(loop);
      spans_.insert(spans_.begin(), {loop, *countOf(loop)});
    }
    // Reductions go innermost, where a compiler can keep their totals in registers.
    for (const bool isParallel : {true, false}) {
      for (size_t loop = 0; loop < point_.size(); ++loop) {
        const bool isSpanned =
            llvm::any_of(spans_, [&](const Nest::Span& span) { return span.loop == loop; });
        if (nest_.isParallel(loop) == isParallel && loop != inner_ && !isSpanned && countOf(loop) != 1)
          loops_.push_back(loop);
      }
      if (isParallel != isReducing_) loops_.push_back(inner_);
    }
    spans_.push_back({inner_});
    lowerLoops(0);
    return true;
  }

 private:
  std::optional<int64_t> countOf(size_t loop) const { return l_.b.constantOf(nest_.counts[loop]); }

  bool isReduced(size_t loop) const {
    return llvm::none_of(nest_.op.getDpsInitsMutable(), [&](mlir::OpOperand& output) {
      return nest_.op.getMatchingIndexingMap(&output).isFunctionOfDim(loop);
    });
  }

  /// How badly the loop suits the lanes of a vector: by the operands that it strides through, and how far.
  std::pair<int64_t, uint64_t> distanceOf(size_t loop) const {
    std::pair<int64_t, uint64_t> distance;
    for (const Nest::Operand& operand : nest_.operands) {
      const int64_t stride = operand.strides[loop].value_or(INT32_MAX);
      distance.first += stride != 0 && stride != 1 ? 1 : 0;
      distance.second = std::max(distance.second, llvm::AbsoluteValue(stride));
    }
    return distance;
  }

  /// The op that adds each point's term to an output, if it is one that a vector can be reduced with.
  mlir::Operation* combinerOf(int64_t output) const {
    const mlir::Value total = nest_.op.getRegionOutputArgs()[output];
    const mlir::Value yielded = body_.getTerminator()->getOperand(output);
    mlir::Operation* op = yielded.getDefiningOp();
    const bool isCombiner =
        op != nullptr && total.hasOneUse() && *total.user_begin() == op && yielded.hasOneUse() &&
        llvm::is_contained(
            {Add, Mul, And, Or, Xor, MinS, MinU, MaxS, MaxU, AddF, MulF, Minimum, Maximum, MinNum, MaxNum},
            operationOf(op));
    return isCombiner ? op : nullptr;
  }

  void lowerLoops(size_t depth) {
    if (depth == loops_.size()) return lowerPoints();
    const size_t loop = loops_[depth];
    const auto run = [&](Value from, Value to, int64_t step) {
      if (loop == inner_) spans_.back().count = step;
      const auto body = [&](Value index) {
        point_[loop] = index;
        lowerLoops(depth + 1);
      };
      const auto distance = l_.b.constantOf(l_.b.compute(Sub, to, from));
      if (distance == step) return body(from);
      if (distance.value_or(1) > 0) l_.b.loop(from, to, l_.b.constant(step), body);
    };
    const Value count = nest_.counts[loop];
    if (loop != inner_) return run(l_.b.constant(0), count, 1);
    const int64_t lanes = countOf(loop) ? kLanes : kDynamicLanes;
    const Value whole = l_.b.compute(And, count, l_.b.constant(-lanes));
    run(l_.b.constant(0), whole, lanes);
    run(whole, count, countOf(loop) ? std::max<int64_t>(*countOf(loop) % lanes, 1) : 1);
  }

  core::Access accessOf(size_t operand) const {
    const bool isUniform = llvm::all_of(spans_, [&](const Nest::Span& span) {
      return span.count == 1 || llvm::all_of(nest_.operands[operand].moves[span.loop], std::logical_not());
    });
    return nest_.access(l_, operand, point_, isUniform ? ArrayRef<Nest::Span>() : spans_);
  }

  void lowerPoints() {
    const auto shape = llvm::map_to_vector(spans_, [](const Nest::Span& span) { return span.count; });
    for (const auto& [i, argument] : llvm::enumerate(body_.getArguments())) {
      if (argument.use_empty()) continue;
      l_.bind(argument,
              nest_.operands[i].view ? l_.b.load(accessOf(i)) : l_.valueOf(nest_.op->getOperand(i)));
    }
    for (mlir::Operation& op : body_.without_terminator()) {
      if (auto index = dyn_cast<mlir::linalg::IndexOp>(op)) {
        const auto* span =
            llvm::find_if(spans_, [&](const Nest::Span& s) { return s.loop == index.getDim(); });
        const Value start = point_[index.getDim()];
        l_.bind(index, span == spans_.end()
                           ? start
                           : l_.b.compute(Add, indicesAlong(l_, shape, span - spans_.begin()), start));
      } else {
        l_.lower(&op);
      }
    }
    for (const auto& [i, yielded] : llvm::enumerate(body_.getTerminator()->getOperands())) {
      l_.b.store(accessOf(nest_.op.getNumDpsInputs() + i), isReducing_ ? reduced(i) : l_.valueOf(yielded));
    }
  }

  /// In place of the combiner's own result, which is left unused.
  Value reduced(int64_t output) const {
    mlir::Operation* combiner = combinerOf(output);
    const mlir::Value total = nest_.op.getRegionOutputArgs()[output];
    const Value terms = l_.valueOf(combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0));
    return l_.b.reduce(*operationOf(combiner), l_.valueOf(total), l_.b.broadcast(terms, spans_.back().count));
  }

  Lowering& l_;
  const Nest& nest_;
  mlir::Block& body_;
  SmallVector<Value> point_;
  /// The loop whose points are neighbouring lanes.
  size_t inner_ = 0;
  bool isReducing_ = false;
  /// Of a vector, the outermost first.
  SmallVector<Nest::Span> spans_;
  SmallVector<size_t> loops_;
};

}  // namespace

bool lowerVectorized(Lowering& l, const Nest& nest) { return Vectorizer(l, nest).lower(); }

}  // namespace tilegauge::compiler::cores
