// A linalg op on memrefs becomes one instruction if it is a fill, a copy or a contraction, and otherwise
// loops.

#include <llvm/Support/CheckedArithmetic.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "compiler-bridge/core/factor.h"
#include "compiler-bridge/core/nest.h"

namespace tilegauge::compiler::cores {
namespace {

namespace arith = mlir::arith;
namespace linalg = mlir::linalg;
using core::Value;
using Spans = SmallVector<Nest::Span>;

/// More are left to loops, which a step limit can end.
constexpr int64_t kMaxBulkPoints = int64_t{1} << 31;

bool isLinear(mlir::AffineMap map) {
  bool isLinear = map.getNumSymbols() == 0;
  map.walkExprs([&](mlir::AffineExpr part) {
    using enum mlir::AffineExprKind;
    isLinear =
        isLinear && part.isPureAffine() && !llvm::is_contained({Mod, FloorDiv, CeilDiv}, part.getKind());
  });
  return isLinear;
}

Nest::Operand operandOf(Lowering& l, mlir::Value value, mlir::AffineMap map) {
  Nest::Operand operand{l.boundOf(value).view};
  SmallVector<int64_t> point(map.getNumDims());
  const auto indicesAt = [&] {
    return map.getNumResults() == 0 ? SmallVector<int64_t, 4>() : map.compose(point);
  };
  operand.origin = indicesAt();
  for (int64_t& coordinate : point) {
    coordinate = 1;
    std::vector<int64_t>& moves = operand.moves.emplace_back();
    std::optional<int64_t> stride = 0;
    for (const auto& [d, index] : llvm::enumerate(indicesAt())) {
      moves.push_back(index - operand.origin[d]);
      const auto unit = moves.back() == 0 ? 0 : l.b.constantOf(operand.view->strides[d]);
      stride = stride && unit ? llvm::checkedMulAdd(moves.back(), *unit, *stride) : std::nullopt;
    }
    operand.strides.push_back(stride);
    coordinate = 0;
  }
  return operand;
}

/// All points, if their number is known.
std::optional<Spans> wholeOf(Lowering& l, const Nest& nest) {
  Spans spans;
  int64_t points = 1;
  for (const auto& [loop, count] : llvm::enumerate(nest.counts)) {
    const int64_t known = l.b.constantOf(count).value_or(0);
    if (known <= 0 || known > kMaxBulkPoints / points) return std::nullopt;
    points *= known;
    if (known > 1) spans.push_back({loop, known});
  }
  return spans;
}

core::Access wholeAccess(Lowering& l, const Nest& nest, size_t operand, const Spans& spans) {
  return nest.access(l, operand, SmallVector<Value>(nest.counts.size(), l.b.constant(0)), spans);
}

bool lowerFillOrCopy(Lowering& l, const Nest& nest, Spans spans) {
  mlir::Block& body = *nest.op.getBlock();
  const size_t output = nest.operands.size() - 1;
  if (!llvm::all_of(spans, [&](const Nest::Span& span) { return nest.isParallel(span.loop); })) return false;
  std::ranges::sort(spans, std::greater(), [&](const Nest::Span& span) {
    return std::pair(nest.operands[output].strides[span.loop].value_or(INT64_MAX), span.loop);
  });
  const mlir::Value yielded = body.getTerminator()->getOperand(0);
  const auto isLoaded = [&](mlir::BlockArgument argument) {
    return !argument.use_empty() && nest.operands[argument.getArgNumber()].view;
  };
  if (const auto* source = llvm::find(body.getArguments(), yielded);
      source != body.args_end() && isLoaded(*source) && body.without_terminator().empty()) {
    l.b.copy(wholeAccess(l, nest, source->getArgNumber(), spans), wholeAccess(l, nest, output, spans));
    return true;
  }
  const auto isArithmetic = [](mlir::Operation& op) { return isa<arith::ArithDialect>(op.getDialect()); };
  if (llvm::any_of(body.getArguments(), isLoaded) || !llvm::all_of(body.without_terminator(), isArithmetic))
    return false;
  l.bind(body.getArguments(), l.boundsOf(nest.op->getOperands()));
  l.lowerBody(body);
  l.b.fill(wholeAccess(l, nest, output, spans), l.valueOf(yielded));
  return true;
}

/// Matches c + a * b, where a and b are the inputs, perhaps widened.
std::optional<core::Product> matchProduct(const Nest& nest) {
  mlir::Block& body = *nest.op.getBlock();
  if (nest.operands.size() != 3 || !nest.operands[0].view || !nest.operands[1].view ||
      !llvm::all_of(body.without_terminator(), [](mlir::Operation& op) { return mlir::isPure(&op); })) {
    return std::nullopt;
  }
  const mlir::Value total = body.getArgument(2);
  mlir::Operation* sum = body.getTerminator()->getOperand(0).getDefiningOp();
  if (!llvm::isa_and_present<arith::AddIOp, arith::AddFOp>(sum) ||
      !llvm::is_contained(sum->getOperands(), total)) {
    return std::nullopt;
  }
  mlir::Operation* term = sum->getOperand(sum->getOperand(0) == total ? 1 : 0).getDefiningOp();
  if (!llvm::isa_and_present<arith::MulIOp, arith::MulFOp>(term)) return std::nullopt;
  Factor a = Factor::of(term->getOperand(0));
  Factor b = Factor::of(term->getOperand(1));
  if (a.value != body.getArgument(0)) std::swap(a, b);
  if (a.value != body.getArgument(0) || b.value != body.getArgument(1)) return std::nullopt;
  return productOf(a, b, total);
}

bool lowerProduct(Lowering& l, const Nest& nest, const Spans& spans) {
  auto product = matchProduct(nest);
  if (!product || !nest.op.getIndexingMapsArray().back().isProjectedPermutation(true)) return false;
  bool isReduced = false;
  bool isReused = false;
  for (const auto& [loop, count] : spans) {
    const auto strideOf = [&](size_t operand) { return nest.operands[operand].strides[loop]; };
    if (!strideOf(0) || !strideOf(1) || !strideOf(2)) return false;
    product->axes.push_back({count, *strideOf(0), *strideOf(1), *strideOf(2)});
    isReduced |= strideOf(2) == 0;
    isReused |= strideOf(2) != 0 && (strideOf(0) == 0 || strideOf(1) == 0);
  }
  // Without both, as in a depthwise convolution, it is work for vectors.
  if (!isReduced || !isReused) return false;
  l.b.product(std::move(*product), {wholeAccess(l, nest, 0, spans), wholeAccess(l, nest, 1, spans),
                                    wholeAccess(l, nest, 2, spans)});
  return true;
}

bool lowerNest(Lowering& l, const Nest& nest) {
  const auto whole = nest.op.getNumDpsInits() == 1 ? wholeOf(l, nest) : std::nullopt;
  return (whole && (lowerFillOrCopy(l, nest, *whole) || lowerProduct(l, nest, *whole))) ||
         lowerVectorized(l, nest);
}

}  // namespace

std::optional<Nest> Nest::of(Lowering& l, linalg::LinalgOp op) {
  Nest nest{op, SmallVector<Value>(op.getNumLoops())};
  for (const auto& [value, map] : llvm::zip(op->getOperands(), op.getIndexingMapsArray())) {
    if (!isLinear(map) || isa<mlir::VectorType>(value.getType())) return std::nullopt;
    const Operand& operand = nest.operands.emplace_back(operandOf(l, value, map));
    for (const auto& [d, index] : llvm::enumerate(map.getResults())) {
      const auto loop = dyn_cast<mlir::AffineDimExpr>(index);
      if (!loop) continue;
      Value& count = nest.counts[loop.getPosition()];
      if (!count || (!l.b.constantOf(count) && l.b.constantOf(operand.view->sizes[d])))
        count = operand.view->sizes[d];
    }
  }
  if (llvm::is_contained(nest.counts, Value{})) return std::nullopt;
  return nest;
}

core::Access Nest::access(Lowering& l, size_t operand, ArrayRef<Value> point, ArrayRef<Span> spans) const {
  const auto& [view, origin, moves, strides] = operands[operand];
  SmallVector<Value> indices;
  for (size_t d = 0; d < origin.size(); ++d) {
    Value index = l.b.constant(origin[d]);
    for (size_t loop = 0; loop < point.size(); ++loop) {
      index = l.b.compute(core::Operation::Add, index,
                          l.b.compute(core::Operation::Mul, point[loop], l.b.constant(moves[loop][d])));
    }
    indices.push_back(index);
  }
  core::Access access = view->at(indices);
  access.isParallel = true;
  for (const Span& span : spans) access.axes.push_back({span.count, moves[span.loop]});
  return access;
}

bool Nest::isParallel(size_t loop) const {
  const mlir::AffineExpr index = mlir::getAffineDimExpr(loop, op.getContext());
  return llvm::all_of(op.getDpsInitsMutable(), [&](mlir::OpOperand& output) {
    const mlir::AffineMap map = op.getMatchingIndexingMap(&output);
    return map.isProjectedPermutation(true) && llvm::is_contained(map.getResults(), index);
  });
}

bool lowerLinalg(Lowering& l, mlir::Operation* op) {
  if (auto copy = dyn_cast<mlir::memref::CopyOp>(op)) {
    return l.lowerRewritten(op, [&](mlir::PatternRewriter& rewriter, mlir::Operation* old) {
      if (!llvm::all_of(op->getOperandTypes(), llvm::IsaPred<mlir::MemRefType>)) return mlir::failure();
      op->getContext()->loadDialect<linalg::LinalgDialect>();
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(old, copy.getSource(), copy.getTarget());
      return mlir::success();
    });
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.hasPureBufferSemantics()) return false;
  if (const auto nest = Nest::of(l, structured); nest && lowerNest(l, *nest)) return true;
  return l.lowerRewritten(op, [](mlir::PatternRewriter& rewriter, mlir::Operation* copy) {
    if (mlir::failed(linalg::linalgOpToLoops(rewriter, cast<linalg::LinalgOp>(copy)))) return mlir::failure();
    rewriter.eraseOp(copy);
    return mlir::success();
  });
}

}  // namespace tilegauge::compiler::cores
