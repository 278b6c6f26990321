// arith, index, math and ub. The lanes of a result follow from those of the operands, not from the op's
// types, so that the scalar body of a linalg op can be given vectors.

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Index/IR/IndexOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/UB/IR/UBOps.h>

#include <cmath>

#include "compiler-bridge/core/lowering.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/element.h"

namespace tilegauge::compiler::cores {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using core::Value;
using enum core::Operation;

// clang-format off
const llvm::StringMap<core::Operation> kOperations{
  {"arith.addi", Add}, {"arith.subi", Sub}, {"arith.muli", Mul}, {"arith.divsi", DivS}, {"arith.divui", DivU},
  {"arith.remsi", RemS}, {"arith.remui", RemU}, {"arith.ceildivsi", CeilDivS}, {"arith.ceildivui", CeilDivU},
  {"arith.floordivsi", FloorDivS}, {"arith.andi", And}, {"arith.ori", Or}, {"arith.xori", Xor}, {"arith.shli", Shl},
  {"arith.shrsi", ShrS}, {"arith.shrui", ShrU}, {"arith.minsi", MinS}, {"arith.minui", MinU}, {"arith.maxsi", MaxS},
  {"arith.maxui", MaxU},
  {"arith.addf", AddF}, {"arith.subf", SubF}, {"arith.mulf", MulF}, {"arith.divf", DivF}, {"arith.remf", RemF},
  {"arith.negf", NegF}, {"arith.minimumf", Minimum}, {"arith.maximumf", Maximum}, {"arith.minnumf", MinNum},
  {"arith.maxnumf", MaxNum},
  {"arith.extsi", Resize}, {"arith.extui", ResizeU}, {"arith.trunci", Resize}, {"arith.index_cast", Resize},
  {"arith.index_castui", ResizeU}, {"arith.extf", ConvertF}, {"arith.truncf", ConvertF}, {"arith.sitofp", FromS},
  {"arith.uitofp", FromU}, {"arith.fptosi", ToS}, {"arith.fptoui", ToU},

  {"index.add", Add}, {"index.sub", Sub}, {"index.mul", Mul}, {"index.divs", DivS}, {"index.divu", DivU},
  {"index.rems", RemS}, {"index.remu", RemU}, {"index.ceildivs", CeilDivS}, {"index.ceildivu", CeilDivU},
  {"index.floordivs", FloorDivS}, {"index.and", And}, {"index.or", Or}, {"index.xor", Xor}, {"index.shl", Shl},
  {"index.shrs", ShrS}, {"index.shru", ShrU}, {"index.mins", MinS}, {"index.minu", MinU}, {"index.maxs", MaxS},
  {"index.maxu", MaxU}, {"index.casts", Resize}, {"index.castu", ResizeU},

  {"math.absi", Abs}, {"math.ctlz", LeadingZeros}, {"math.cttz", TrailingZeros}, {"math.ctpop", Population},
  {"math.ipowi", PowI}, {"math.absf", AbsF}, {"math.copysign", CopySign}, {"math.fma", Fma}, {"math.floor", Floor},
  {"math.ceil", Ceil}, {"math.trunc", Trunc}, {"math.round", Round}, {"math.roundeven", RoundEven},
  {"math.sqrt", Sqrt}, {"math.rsqrt", Rsqrt}, {"math.cbrt", Cbrt}, {"math.exp", Exp}, {"math.exp2", Exp2},
  {"math.expm1", Expm1}, {"math.log", Log}, {"math.log2", Log2}, {"math.log10", Log10}, {"math.log1p", Log1p},
  {"math.powf", Pow}, {"math.erf", Erf}, {"math.erfc", Erfc}, {"math.sin", Sin}, {"math.cos", Cos}, {"math.tan", Tan},
  {"math.asin", Asin}, {"math.acos", Acos}, {"math.atan", Atan}, {"math.atan2", Atan2}, {"math.sinh", Sinh},
  {"math.cosh", Cosh}, {"math.tanh", Tanh}, {"math.asinh", Asinh}, {"math.acosh", Acosh}, {"math.atanh", Atanh},
  {"vector.fma", Fma},
};
// clang-format on

Value negated(core::Builder& b, Value holds) { return b.compute(Xor, holds, b.constant(1, core::kBool)); }

/// arith and index number their predicates alike.
Value compareIntegers(core::Builder& b, size_t predicate, Value x, Value y) {
  constexpr std::array kTests{Equal,      NotEqual, LessS,      LessEqualS, LessS,
                              LessEqualS, LessU,    LessEqualU, LessU,      LessEqualU};
  using enum arith::CmpIPredicate;
  if (llvm::is_contained({sgt, sge, ugt, uge}, static_cast<arith::CmpIPredicate>(predicate))) std::swap(x, y);
  return b.compute(kTests[predicate], x, y);
}

Value compareFloats(core::Builder& b, arith::CmpFPredicate predicate, Value x, Value y) {
  using enum arith::CmpFPredicate;
  const auto unless = [&](arith::CmpFPredicate opposite) {
    return negated(b, compareFloats(b, opposite, x, y));
  };
  // clang-format off
  switch (predicate) {
    case OEQ: return b.compute(EqualF, x, y);
    case OGT: return b.compute(LessF, y, x);
    case OGE: return b.compute(LessEqualF, y, x);
    case OLT: return b.compute(LessF, x, y);
    case OLE: return b.compute(LessEqualF, x, y);
    case ONE: return b.compute(LessGreaterF, x, y);
    case UNO: return b.compute(Unordered, x, y);
    case ORD: return unless(UNO);
    case UEQ: return unless(ONE);
    case UGT: return unless(OLE);
    case UGE: return unless(OLT);
    case ULT: return unless(OGE);
    case ULE: return unless(OGT);
    case UNE: return unless(OEQ);
    default: return b.broadcast(b.constant(predicate == AlwaysTrue ? 1 : 0, core::kBool), x.lanes);
  }
  // clang-format on
}

/// Whether the magnitude lies from `low` to `high`.
Value hasMagnitude(core::Builder& b, Value x, double low, double high) {
  const core::Type wide = x.type == core::kF64 ? core::kF64 : core::kF32;
  const auto constant = [&](double value) {
    return b.constant(numeric::encode(formatOf(wide.element()), value), wide);
  };
  const Value magnitude = b.compute(AbsF, b.convert(ConvertF, x, wide));
  return b.compute(And, b.compute(LessEqualF, constant(low), magnitude),
                   b.compute(LessEqualF, magnitude, constant(high)));
}

Value classify(core::Builder& b, mlir::Operation* op, Value x) {
  if (isa<math::IsNaNOp>(op)) return b.compute(Unordered, x, x);
  if (isa<math::IsInfOp>(op)) return hasMagnitude(b, x, HUGE_VAL, HUGE_VAL);
  const numeric::FloatFormat& format = formatOf(x.type.element());
  const double low = isa<math::IsNormalOp>(op) ? std::ldexp(1.0, 1 - format.bias()) : 0;
  return hasMagnitude(b, x, low, numeric::decode(format, format.largest()));
}

bool isWide(mlir::Type type) { return type.isInteger() && type.getIntOrFloatBitWidth() > 64; }

/// An integer of more than 64 bits is only passed on, as the payload of a cascade is.
Value resizeWide(Lowering& l, core::Operation operation, Value from, Value to) {
  if (to.lanes <= from.lanes) return l.b.convert(Resize, from.slice(0, to.lanes), to.type);
  const Value low = l.b.convert(operation, from, to.type);
  const Value high = operation == Resize
                         ? l.b.compute(ShrS, low.slice(low.lanes - 1), l.b.constant(63, to.type))
                         : l.b.constant(0, to.type);
  return l.b.concatenate(std::array{low, l.b.broadcast(high, to.lanes - low.lanes)});
}

Value lowerOperation(Lowering& l, mlir::Operation* op, core::Operation operation) {
  const mlir::Type from = op->getOperand(0).getType();
  const mlir::Type to = op->getResult(0).getType();
  SmallVector<Value> operands = l.valuesOf(op->getOperands());
  if ((operation == Resize || operation == ResizeU) && (isWide(from) || isWide(to))) {
    return resizeWide(l, operation, operands[0], l.layoutOf(to));
  }
  l.laneOf(from);
  if (operation < Resize) {
    operands.resize(3);
    return l.b.compute(operation, operands[0], operands[1], operands[2]);
  }
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  const auto mode = truncation ? truncation.getRoundingmode() : std::nullopt;
  return l.b.convert(operation, operands[0], l.laneOf(to),
                     mode ? std::optional(roundingOf(*mode)) : std::nullopt);
}

void lowerSelect(Lowering& l, arith::SelectOp op) {
  const Value condition = l.valueOf(op.getCondition());
  const auto partsOf = [&](mlir::Value value) { return l.partsOf(op.getType(), l.boundOf(value)); };
  SmallVector<Value> parts = partsOf(op.getTrueValue());
  for (auto&& [part, other] : llvm::zip(parts, partsOf(op.getFalseValue())))
    part = l.b.select(condition, part, other);
  l.bind(op->getResults(), l.fromParts(op.getType(), parts));
}

/// The ops that take several operations, or have two results. Empty for any other.
SmallVector<Value> lowerComposite(Lowering& l, mlir::Operation* op) {
  core::Builder& b = l.b;
  const auto in = [&](unsigned i) {
    l.laneOf(op->getOperand(i).getType());
    return l.valueOf(op->getOperand(i));
  };
  using Values = SmallVector<Value>;
  return llvm::TypeSwitch<mlir::Operation*, Values>(op)
      .Case<arith::ConstantOp, mlir::index::ConstantOp, mlir::index::BoolConstantOp>(
          [&](auto constant) { return Values{l.constantOf(constant.getValueAttr())}; })
      .Case([&](mlir::ub::PoisonOp poison) {
        const Value layout = l.layoutOf(poison.getType());
        return Values{b.broadcast(b.constant(0, layout.type), layout.lanes)};
      })
      .Case([&](arith::CmpIOp c) {
        return Values{compareIntegers(b, static_cast<size_t>(c.getPredicate()), in(0), in(1))};
      })
      .Case([&](mlir::index::CmpOp c) {
        return Values{compareIntegers(b, static_cast<size_t>(c.getPred()), in(0), in(1))};
      })
      .Case([&](arith::CmpFOp c) { return Values{compareFloats(b, c.getPredicate(), in(0), in(1))}; })
      .Case([&](arith::BitcastOp cast) { return Values{b.bitcast(in(0), l.laneOf(cast.getType()))}; })
      .Case([&](mlir::index::SizeOfOp) { return Values{b.constant(core::kIndex.bits)}; })
      .Case([&](arith::AddUIExtendedOp) {
        const Value sum = b.compute(Add, in(0), in(1));
        return Values{sum, b.compute(LessU, sum, in(0))};
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](auto) {
        const auto high = isa<arith::MulSIExtendedOp>(op) ? MulHighS : MulHighU;
        return Values{b.compute(Mul, in(0), in(1)), b.compute(high, in(0), in(1))};
      })
      .Case([&](math::SincosOp) { return Values{b.compute(Sin, in(0)), b.compute(Cos, in(0))}; })
      .Case(
          [&](math::ClampFOp) { return Values{b.compute(Maximum, b.compute(Minimum, in(0), in(2)), in(1))}; })
      .Case([&](math::FPowIOp) {
        const core::Type wide = in(0).type == core::kF64 ? core::kF64 : core::kF32;
        const Value power = b.compute(Pow, b.convert(ConvertF, in(0), wide), b.convert(FromS, in(1), wide));
        return Values{b.convert(ConvertF, power, in(0).type)};
      })
      .Case<math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::IsNormalOp>(
          [&](auto) { return Values{classify(b, op, in(0))}; })
      .Default(Values{});
}

}  // namespace

numeric::Rounding roundingOf(arith::RoundingMode mode) {
  using enum numeric::Rounding;
  constexpr std::array kModes{NearestEven, Down, Up, TowardZero, NearestAway};
  return kModes[static_cast<size_t>(mode)];
}

std::optional<core::Operation> operationOf(mlir::Operation* op) {
  const auto known = kOperations.find(op->getName().getStringRef());
  return known == kOperations.end() ? std::nullopt : std::optional(known->second);
}

Value Lowering::constantOf(mlir::TypedAttr attribute) {
  const Value layout = layoutOf(attribute.getType());
  std::vector<uint64_t> lanes;
  if (!appendBits(attribute, lanes))
    refuse("a core's constant needs its elements written out: " + printed(attribute));
  return b.constants(lanes, layout.type);
}

bool appendBits(mlir::Attribute attribute, std::vector<uint64_t>& words) {
  if (const auto dense = dyn_cast<mlir::DenseElementsAttr>(attribute)) {
    return llvm::all_of(dense.getValues<mlir::Attribute>(),
                        [&](auto element) { return appendBits(element, words); });
  }
  llvm::APInt bits;
  if (const auto integer = dyn_cast<mlir::IntegerAttr>(attribute)) {
    bits = integer.getValue();
  } else if (const auto number = dyn_cast<mlir::FloatAttr>(attribute)) {
    bits = number.getValue().bitcastToAPInt();
  } else {
    return false;
  }
  words.insert(words.end(), bits.getRawData(), bits.getRawData() + bits.getNumWords());
  return true;
}

bool lowerArithmetic(Lowering& l, mlir::Operation* op) {
  if (const auto operation = operationOf(op)) {
    l.bind(op->getResult(0), lowerOperation(l, op, *operation));
    return true;
  }
  if (const auto select = dyn_cast<arith::SelectOp>(op)) {
    lowerSelect(l, select);
    return true;
  }
  const SmallVector<Value> results = lowerComposite(l, op);
  for (const auto& [result, value] : llvm::zip(op->getResults(), results)) l.bind(result, value);
  return !results.empty();
}

}  // namespace tilegauge::compiler::cores
