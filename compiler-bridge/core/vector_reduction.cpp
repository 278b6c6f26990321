// The reductions and products of the vector dialect.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler-bridge/core/factor.h"
#include "compiler-bridge/core/lanes.h"

namespace tilegauge::compiler::cores {
namespace {

namespace vector = mlir::vector;
using core::Value;
using enum core::Operation;
using Atomic = mlir::arith::AtomicRMWKind;

struct Combiner {
  core::Operation operation;
  /// Upstream knows its neutral element by this name.
  Atomic atomic;
};

Combiner combinerOf(vector::CombiningKind kind, bool isFloat) {
  using enum vector::CombiningKind;
  // clang-format off
  switch (kind) {
    case ADD: return isFloat ? Combiner{AddF, Atomic::addf} : Combiner{Add, Atomic::addi};
    case MUL: return isFloat ? Combiner{MulF, Atomic::mulf} : Combiner{Mul, Atomic::muli};
    case MINUI: return {MinU, Atomic::minu};
    case MINSI: return {MinS, Atomic::mins};
    case MAXUI: return {MaxU, Atomic::maxu};
    case MAXSI: return {MaxS, Atomic::maxs};
    case MINNUMF: return {MinNum, Atomic::minnumf};
    case MAXNUMF: return {MaxNum, Atomic::maxnumf};
    case MINIMUMF: return {Minimum, Atomic::minimumf};
    case MAXIMUMF: return {Maximum, Atomic::maximumf};
    case AND: return {And, Atomic::andi};
    case OR: return {Or, Atomic::ori};
    default: return {Xor, Atomic::ori};
  }
  // clang-format on
}

/// Combines the lanes of `terms`, a row for each lane of the op's result, into `total`, which may be empty.
Value reduceRows(Lowering& l, mlir::Operation* op, vector::CombiningKind kind, Value total, Value terms,
                 Value mask) {
  const mlir::Type type = op->getResult(0).getType();
  const auto [operation, atomic] = combinerOf(kind, l.laneOf(type).isFloat());
  if (mask) {
    mlir::OpBuilder builder(op->getContext());
    const auto neutral =
        mlir::arith::getIdentityValueAttr(atomic, mlir::getElementTypeOrSelf(type), builder, op->getLoc());
    terms = l.b.select(mask, terms, l.constantOf(neutral));
  }
  if (!total)
    return terms.lanes == 1 ? terms : l.b.reduce(operation, terms.slice(0), terms.slice(1, terms.lanes - 1));
  const uint32_t length = terms.lanes / total.lanes;
  if (total.lanes < length) {
    SmallVector<Value> results;
    for (uint32_t row = 0; row < total.lanes; ++row) {
      results.push_back(l.b.reduce(operation, total.slice(row), terms.slice(row * length, length)));
    }
    return l.b.concatenate(results);
  }
  for (uint32_t column = 0; column < length; ++column) {
    const Value part =
        rearranged(l, terms, total.lanes, [&](Position at) { return at[0] * length + column; });
    total = l.b.compute(operation, total, part);
  }
  return total;
}

/// A space of loops, in an order that has the result's dimensions first.
struct Space {
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> order;

  Space(ArrayRef<int64_t> sizes, SmallVector<int64_t> kept) : sizes(sizes), order(std::move(kept)) {
    for (const int64_t loop : llvm::seq<int64_t>(sizes.size())) {
      if (!llvm::is_contained(order, loop)) order.push_back(loop);
    }
  }

  /// A lane for each point. `strides` says how many lanes of the source each loop moves by.
  Value spread(Lowering& l, Value source, ArrayRef<int64_t> strides) const {
    if (!source) return {};
    const SmallVector<int64_t> ordered = mlir::applyPermutation(strides, order);
    return rearranged(l, source, mlir::applyPermutation(sizes, order),
                      [&](Position at) { return mlir::linearize(at, ordered); });
  }
};

Value multiReduction(Lowering& l, vector::MultiDimReductionOp op, Value mask) {
  const ArrayRef<int64_t> shape = shapeOf(op.getSource());
  SmallVector<int64_t> kept;
  for (const int64_t d : llvm::seq<int64_t>(shape.size())) {
    if (!op.isReducedDim(d)) kept.push_back(d);
  }
  const Space space(shape, kept);
  const SmallVector<int64_t> strides = mlir::computeStrides(shape);
  return reduceRows(l, op, op.getKind(), l.valueOf(op.getAcc()),
                    space.spread(l, l.valueOf(op.getSource()), strides), space.spread(l, mask, strides));
}

Value contract(Lowering& l, vector::ContractionOp op, Value mask) {
  SmallVector<int64_t> sizes;
  op.getIterationBounds(sizes);
  const SmallVector<mlir::AffineMap, 4> maps = op.getIndexingMapsArray();
  std::array<SmallVector<int64_t>, 3> strides;
  for (size_t i = 0; i < strides.size(); ++i) {
    strides[i].resize(sizes.size());
    for (const auto& [d, stride] : llvm::enumerate(mlir::computeStrides(shapeOf(op->getOperand(i))))) {
      strides[i][maps[i].getDimPosition(d)] = stride;
    }
  }
  const Value total = l.valueOf(op.getAcc());
  const Factor a = Factor::of(op.getLhs());
  const Factor b = Factor::of(op.getRhs());
  auto product = productOf(a, b, op.getAcc());
  if (product && !mask && op.getKind() == vector::CombiningKind::ADD &&
      l.laneOf(op.getLhsType()).isFloat() == total.type.isFloat()) {
    for (size_t d = 0; d < sizes.size(); ++d)
      product->axes.push_back({sizes[d], strides[0][d], strides[1][d], strides[2][d]});
    return l.b.product(std::move(*product), l.valueOf(a.value), l.valueOf(b.value), total);
  }
  l.layoutOf(mlir::VectorType::get(sizes, op.getLhsType().getElementType()));
  const Space space(sizes,
                    llvm::map_to_vector(llvm::seq(maps[2].getNumResults()),
                                        [&](unsigned d) -> int64_t { return maps[2].getDimPosition(d); }));
  const auto factor = [&](unsigned i) {
    const Value value = l.valueOf(op->getOperand(i));
    const auto widen = !total.type.isFloat()  ? (value.type.isFloat() ? ToS : Resize)
                       : value.type.isFloat() ? ConvertF
                                              : FromS;
    return space.spread(l, l.b.convert(widen, value, total.type), strides[i]);
  };
  const Value left = factor(0);
  const Value terms = l.b.compute(total.type.isFloat() ? MulF : Mul, left, factor(1));
  return reduceRows(l, op, op.getKind(), total, terms, space.spread(l, mask, mlir::computeStrides(sizes)));
}

Value outerProduct(Lowering& l, vector::OuterProductOp op, Value mask) {
  const Value rows = l.valueOf(op.getLhs());
  const Value columns = l.valueOf(op.getRhs());
  const std::array<int64_t, 2> shape{rows.lanes, columns.lanes};
  const Value a = rearranged(l, rows, shape, [](Position at) { return at[0]; });
  const Value b = rearranged(l, columns, shape, [](Position at) { return at[1]; });
  const bool isFloat = l.laneOf(op.getType()).isFloat();
  const Value product = l.b.compute(isFloat ? MulF : Mul, a, b);
  if (!op.getAcc()) return product;
  const Value total = l.valueOf(op.getAcc());
  const core::Operation operation = combinerOf(op.getKind(), isFloat).operation;
  const Value result =
      operation == AddF ? l.b.compute(Fma, a, b, total) : l.b.compute(operation, total, product);
  return mask ? l.b.select(mask, result, total) : result;
}

}  // namespace

bool lowerVectorReduction(Lowering& l, mlir::Operation* op, Value mask) {
  const Value result =
      llvm::TypeSwitch<mlir::Operation*, Value>(op)
          .Case([&](vector::ReductionOp o) {
            return reduceRows(l, op, o.getKind(), o.getAcc() ? l.valueOf(o.getAcc()) : Value{},
                              l.valueOf(o.getVector()), mask);
          })
          .Case([&](vector::MultiDimReductionOp o) { return multiReduction(l, o, mask); })
          .Case([&](vector::ContractionOp o) { return contract(l, o, mask); })
          .Case([&](vector::OuterProductOp o) { return outerProduct(l, o, mask); })
          .Default(Value{});
  if (result) l.bind(op->getResult(0), result);
  return static_cast<bool>(result);
}

}  // namespace tilegauge::compiler::cores
