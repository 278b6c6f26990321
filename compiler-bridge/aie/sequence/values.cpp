#include "compiler-bridge/aie/sequence/values.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/Matchers.h>

#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/dialects/aie/dialect.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
namespace memref = mlir::memref;
using llvm::APInt;
using Result = std::optional<APInt>;

bool isScalar(mlir::Type type) {
  return type.isIndex() || (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
}

unsigned widthOf(mlir::Value value) {
  return value.getType().isIndex() ? 64 : value.getType().getIntOrFloatBitWidth();
}

std::optional<int64_t> constantOf(mlir::Value value) {
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  if (!constant || !isScalar(value.getType())) return std::nullopt;
  if (const auto real = mlir::dyn_cast<mlir::FloatAttr>(constant.getValue())) {
    return real.getValue().bitcastToAPInt().getSExtValue();
  }
  return mlir::cast<mlir::IntegerAttr>(constant.getValue()).getValue().getSExtValue();
}

Result divide(mlir::Operation* op, const APInt& a, const APInt& b) {
  if (b.isZero()) refuse(op, "invalid-ir", "the runtime sequence divides by zero");
  using llvm::APIntOps::RoundingSDiv;
  return llvm::TypeSwitch<mlir::Operation*, Result>(op)
      .Case([&](arith::DivSIOp) { return a.sdiv(b); })
      .Case([&](arith::DivUIOp) { return a.udiv(b); })
      .Case([&](arith::RemSIOp) { return a.srem(b); })
      .Case([&](arith::RemUIOp) { return a.urem(b); })
      .Case([&](arith::CeilDivSIOp) { return RoundingSDiv(a, b, APInt::Rounding::UP); })
      .Case([&](arith::FloorDivSIOp) { return RoundingSDiv(a, b, APInt::Rounding::DOWN); })
      .Default([&](auto) { return llvm::APIntOps::RoundingUDiv(a, b, APInt::Rounding::UP); });
}

Result applyMap(mlir::Operation* op, mlir::AffineMap map, llvm::ArrayRef<APInt> operands) {
  llvm::SmallVector<mlir::Attribute> constants;
  for (const APInt& operand : operands) {
    constants.push_back(mlir::IntegerAttr::get(mlir::IndexType::get(op->getContext()), operand));
  }
  llvm::SmallVector<int64_t> results;
  (void)map.partialConstantFold(constants, &results);
  if (results.empty()) refuse(op, "invalid-ir", "this map has no value for its operands");
  return APInt(64, mlir::isa<mlir::affine::AffineMaxOp>(op) ? *llvm::max_element(results)
                                                            : *llvm::min_element(results));
}

Result compute(mlir::Operation* any, llvm::ArrayRef<APInt> in, unsigned width) {
  return llvm::TypeSwitch<mlir::Operation*, Result>(any)
      .Case([&](arith::AddIOp) { return in[0] + in[1]; })
      .Case([&](arith::SubIOp) { return in[0] - in[1]; })
      .Case([&](arith::MulIOp) { return in[0] * in[1]; })
      .Case([&](arith::AndIOp) { return in[0] & in[1]; })
      .Case([&](arith::OrIOp) { return in[0] | in[1]; })
      .Case([&](arith::XOrIOp) { return in[0] ^ in[1]; })
      .Case([&](arith::ShLIOp) { return in[0].shl(in[1]); })
      .Case([&](arith::ShRSIOp) { return in[0].ashr(in[1]); })
      .Case([&](arith::ShRUIOp) { return in[0].lshr(in[1]); })
      .Case([&](arith::MinSIOp) { return llvm::APIntOps::smin(in[0], in[1]); })
      .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(in[0], in[1]); })
      .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(in[0], in[1]); })
      .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(in[0], in[1]); })
      .Case([&](arith::CmpIOp op) {
        return APInt(1, arith::applyCmpPredicate(op.getPredicate(), in[0], in[1]));
      })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp, arith::BitcastOp>(
          [&](auto) { return in[0].sextOrTrunc(width); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](auto) { return in[0].zextOrTrunc(width); })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
            arith::CeilDivUIOp, arith::FloorDivSIOp>([&](auto) { return divide(any, in[0], in[1]); })
      .Case<mlir::affine::AffineApplyOp, mlir::affine::AffineMinOp, mlir::affine::AffineMaxOp>(
          [&](auto op) { return applyMap(any, op.getMap(), in); })
      .Default(std::nullopt);
}

}  // namespace

SequenceValues::Meaning SequenceValues::meaningOf(mlir::Value value) const {
  if (const auto found = meanings_.find(value); found != meanings_.end()) return found->second;
  if (const std::optional<int64_t> constant = constantOf(value)) return *constant;
  return value;
}

void SequenceValues::bind(mlir::ValueRange values, mlir::ValueRange sources) {
  const auto meanings =
      llvm::map_to_vector<4>(sources, [&](mlir::Value source) { return meaningOf(source); });
  for (const auto [value, meaning] : llvm::zip(values, meanings)) bind(value, meaning);
}

bool SequenceValues::evaluate(mlir::Operation* op) {
  if (mlir::isa<arith::ConstantOp, memref::GetGlobalOp>(op)) return true;
  if (auto select = mlir::dyn_cast<arith::SelectOp>(op)) {
    bind(select,
         meaningOf(integerOf(select.getCondition(), op) ? select.getTrueValue() : select.getFalseValue()));
    return true;
  }
  return evaluateArithmetic(op) || evaluateView(op);
}

bool SequenceValues::evaluateArithmetic(mlir::Operation* op) {
  if (!mlir::isa_and_present<arith::ArithDialect, mlir::affine::AffineDialect>(op->getDialect()) ||
      op->getNumResults() != 1 || !isScalar(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isScalar)) {
    return false;
  }
  llvm::SmallVector<APInt, 2> operands;
  for (const mlir::Value operand : op->getOperands()) {
    if (std::holds_alternative<Unknown>(meaningOf(operand)) && op->getNumRegions() == 0) {
      bind(op->getResult(0), Unknown());
      return true;
    }
    operands.push_back(APInt(64, integerOf(operand, op)).trunc(widthOf(operand)));
  }
  const Result result = compute(op, operands, widthOf(op->getResult(0)));
  if (result) bind(op->getResult(0), result->getSExtValue());
  return result.has_value();
}

bool SequenceValues::evaluateView(mlir::Operation* op) {
  if (mlir::isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp, memref::AssumeAlignmentOp,
                memref::MemorySpaceCastOp>(op)) {
    bind(op->getResult(0), meaningOf(op->getOperand(0)));
    return true;
  }
  if (!mlir::isa<memref::SubViewOp, memref::ReinterpretCastOp, memref::ViewOp>(op)) return false;
  Memory memory = memoryOf(op->getOperand(0), op);
  const auto bytesOf = [&](int64_t elements) {
    const int64_t bits = pattern::times(elements, elementBitsOf(op->getOperand(0).getType(), op));
    if (bits % 8 != 0 && !pattern::isSaturated(bits))
      unsupported(op, "a view that starts inside a byte is not supported");
    return bits / 8;
  };
  int64_t shift = 0;
  if (auto view = mlir::dyn_cast<memref::ViewOp>(op)) {
    shift = integerOf(view.getByteShift(), op);
  } else if (auto cast = mlir::dyn_cast<memref::ReinterpretCastOp>(op)) {
    // mlir-aie keeps a subview's start through a cast to offset 0, which programs use to drop the layout.
    const int64_t start = bytesOf(numberOf(cast.getMixedOffsets().front(), op));
    if (start != 0) memory.offsetBytes = start;
  } else {
    auto subview = mlir::cast<memref::SubViewOp>(op);
    const auto strides = subview.getSourceType().getStridesAndOffset().first;
    if (llvm::any_of(strides, mlir::ShapedType::isDynamic)) {
      unsupported(op, "a subview of a memref with dynamic strides is not supported");
    }
    for (const auto [offset, stride] : llvm::zip(subview.getMixedOffsets(), strides)) {
      shift = pattern::plus(shift, pattern::times(numberOf(offset, op), stride));
    }
    shift = bytesOf(shift);
  }
  memory.offsetBytes = pattern::plus(memory.offsetBytes, shift);
  bind(op->getResult(0), memory);
  return true;
}

int64_t SequenceValues::integerOf(mlir::Value value, mlir::Operation* user) const {
  const Meaning meaning = meaningOf(value);
  if (const auto* integer = std::get_if<int64_t>(&meaning)) return *integer;
  if (std::holds_alternative<Unknown>(meaning)) throw MissingScalar{user};
  unsupported(user, "an operand is neither a constant nor computed from the sequence's scalars");
}

Operands::Memory SequenceValues::memoryOf(mlir::Value value, mlir::Operation* user) const {
  const Meaning meaning = meaningOf(value);
  if (const auto* memory = std::get_if<Memory>(&meaning)) return *memory;
  return Operands::memoryOf(originOf(value), user);
}

size_t SequenceValues::lockOf(mlir::Value value, mlir::Operation* user) const {
  return Operands::lockOf(originOf(value), user);
}

int64_t SequenceValues::numberOf(mlir::OpFoldResult field, mlir::Operation* user) const {
  if (const auto value = mlir::dyn_cast<mlir::Value>(field)) return integerOf(value, user);
  return aie_ir::integerOf(mlir::cast<mlir::IntegerAttr>(mlir::cast<mlir::Attribute>(field)));
}

size_t SequenceValues::taskOf(mlir::Value value, mlir::Operation* user) const {
  const Meaning meaning = meaningOf(value);
  if (const auto* task = std::get_if<Task>(&meaning)) return task->index;
  refuse(user, "invalid-ir", "this needs a task, such as aiex.dma_configure_task gives");
}

mlir::Value SequenceValues::originOf(mlir::Value value) const {
  const Meaning meaning = meaningOf(value);
  const auto* origin = std::get_if<mlir::Value>(&meaning);
  return origin ? *origin : value;
}

}  // namespace tilegauge::compiler
