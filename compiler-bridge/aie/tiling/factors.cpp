#include "compiler-bridge/aie/tiling/factors.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace tilegauge::compiler {
namespace {

/// An operand before it was extended.
struct Narrow {
  Value value;
  /// What its values need.
  unsigned bits = 0;
  bool isUnsigned = false;
};

std::optional<int64_t> constantOf(linalg::LinalgOp op, Value value) {
  if (auto extension = value.getDefiningOp<arith::ExtSIOp>()) value = extension.getIn();
  auto argument = dyn_cast<mlir::BlockArgument>(value);
  if (argument && argument.getOwner() == op.getBlock()) value = op.getMatchingOpOperand(argument)->get();
  return isTensor(value) ? std::nullopt : mlir::getConstantIntValue(value);
}

Narrow narrowed(linalg::LinalgOp op, Value operand) {
  Operation* last = operand.getDefiningOp();
  if (!last || last->getBlock() != op.getBlock()) return {operand, bitsOf(operand.getType())};
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp>(last)) {
    return {last->getOperand(0), bitsOf(last->getOperand(0).getType()), isa<arith::ExtUIOp>(last)};
  }
  const auto zeroPoint = isa<arith::SubIOp>(last) ? constantOf(op, last->getOperand(1)) : std::nullopt;
  if (zeroPoint) {
    const Narrow inner = narrowed(op, last->getOperand(0));
    if (*zeroPoint == 0) return inner;
    if (inner.bits <= 8 && llvm::isInt<15>(*zeroPoint)) return {operand, 16};
  }
  return {operand, bitsOf(operand.getType())};
}

bool sumsProducts(const Contraction& contraction) {
  linalg::LinalgOp op = contraction.op;
  Operation* sum = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  const Value output = op.getRegionOutputArgs().front();
  if (!llvm::isa_and_present<arith::AddFOp, arith::AddIOp>(sum) ||
      !llvm::is_contained(sum->getOperands(), output))
    return false;
  Operation* product = sum->getOperand(sum->getOperand(0) == output ? 1 : 0).getDefiningOp();
  return llvm::isa_and_present<arith::MulFOp, arith::MulIOp>(product) &&
         llvm::all_of(contraction.sides, [&](const auto& side) {
           return llvm::is_contained(product->getOperands(), side.operand);
         });
}

}  // namespace

std::optional<Factors> matchFactors(const Contraction& contraction) {
  const Type own = contraction.sides[0].operand.getType();
  if (!sumsProducts(contraction) || bitsOf(own) > 32) return std::nullopt;
  const std::array sides{narrowed(contraction.op, contraction.sides[0].operand),
                         narrowed(contraction.op, contraction.sides[1].operand)};
  mlir::Builder b(own.getContext());
  Factors factors;
  if (own.isFloat()) {
    const bool isBf16 = llvm::all_of(sides, [](const Narrow& side) { return side.value.getType().isBF16(); });
    factors = {isBf16 ? b.getBF16Type() : b.getF32Type(), b.getF32Type()};
  } else {
    factors = {b.getIntegerType(llvm::PowerOf2Ceil(std::max({8U, sides[0].bits, sides[1].bits}))),
               b.getI32Type()};
  }
  for (const auto& [number, side] : llvm::enumerate(sides)) {
    const bool isExact = side.value.getType() == factors.type;
    factors.values[number] = isExact ? side.value : contraction.sides[number].operand;
    factors.isUnsigned[number] = isExact && side.isUnsigned;
  }
  return factors;
}

}  // namespace tilegauge::compiler
