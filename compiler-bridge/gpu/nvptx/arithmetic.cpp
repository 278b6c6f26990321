#include "compiler-bridge/gpu/nvptx/arithmetic.h"

#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/TypeUtilities.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/fp8.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using mlir::Value;

/// Builds the replacement of one op on scalars.
class Expander {
 public:
  explicit Expander(mlir::Operation* op) : op_(op), builder_(op->getLoc(), op) {}

  llvm::SmallVector<Value> expand(mlir::ValueRange in) {
    const mlir::Type type = mlir::getElementTypeOrSelf(op_->getResult(0));
    if (mlir::isa<math::SincosOp>(op_)) return {make<math::SinOp>(in[0]), make<math::CosOp>(in[0])};
    return {llvm::TypeSwitch<mlir::Operation*, Value>(op_)
                .Case([&](arith::ExtFOp) { return resize(widenFp8(in[0]), type); })
                .Case([&](arith::TruncFOp) { return narrowToFp8(in[0], type); })
                .Case([&](math::IPowIOp) { return integerPower(in[0], in[1]); })
                .Case([&](math::FPowIOp) { return floatPower(in[0], in[1]); })
                .Case([&](math::AbsIOp) { return magnitude(in[0]); })
                .Case([&](math::IsNormalOp) { return isNormal(in[0]); })
                .Default(Value())};
  }

  llvm::SmallVector<Value> expandEachLane(mlir::VectorType type) {
    std::vector<mlir::ValueRange> operands;
    for (const Value operand : op_->getOperands()) {
      operands.emplace_back(mlir::vector::ToElementsOp::create(builder_, operand).getResults());
    }
    std::vector<llvm::SmallVector<Value>> lanes(op_->getNumResults());
    for (int64_t lane = 0; lane < type.getNumElements(); ++lane) {
      const auto values =
          expand(llvm::map_to_vector(operands, [&](mlir::ValueRange all) { return all[lane]; }));
      for (auto [result, value] : llvm::zip(lanes, values)) result.push_back(value);
    }
    return llvm::map_to_vector(
        lanes, [&](mlir::ValueRange all) { return make<mlir::vector::FromElementsOp>(type, all); });
  }

 private:
  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return Op::create(builder_, arguments...);
  }

  Value call(const std::string& name, mlir::Type result, mlir::ValueRange operands) {
    auto module = op_->getParentOfType<mlir::gpu::GPUModuleOp>();
    if (!module.lookupSymbol(name)) {
      auto top = mlir::OpBuilder::atBlockBegin(module.getBody());
      mlir::func::FuncOp::create(top, module.getLoc(), name, top.getFunctionType(operands.getTypes(), result))
          .setPrivate();
    }
    return mlir::func::CallOp::create(builder_, name, result, operands).getResult(0);
  }

  Value resize(Value value, mlir::Type type) {
    if (value.getType() == type) return value;
    const bool grows = value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth();
    if (type.isFloat()) return grows ? make<arith::ExtFOp>(type, value) : make<arith::TruncFOp>(type, value);
    return grows ? make<arith::ExtSIOp>(type, value) : make<arith::TruncIOp>(type, value);
  }

  Value widenFp8(Value value) {
    return call("tilegauge_f32_from_" + printed(value.getType()), builder_.getF32Type(),
                make<arith::BitcastOp>(builder_.getI8Type(), value));
  }

  Value narrowToFp8(Value value, mlir::Type type) {
    const Value wide = value.getType().isF64() ? value : resize(value, builder_.getF32Type());
    const std::string name = fmt::format("tilegauge_{}_from_{}", printed(type), printed(wide.getType()));
    return make<arith::BitcastOp>(type, call(name, builder_.getI8Type(), wide));
  }

  Value integerPower(Value base, Value power) {
    const mlir::Type i64 = builder_.getI64Type();
    return resize(call("tilegauge_ipow", i64, {resize(base, i64), resize(power, i64)}), base.getType());
  }

  Value floatPower(Value base, Value power) {
    const mlir::Type f64 = builder_.getF64Type();
    const Value wideBase = resize(base, f64);
    return resize(make<math::PowFOp>(wideBase, make<arith::SIToFPOp>(f64, power)), base.getType());
  }

  Value magnitude(Value value) {
    const Value zero = make<arith::ConstantOp>(builder_.getZeroAttr(value.getType()));
    return make<arith::MaxSIOp>(value, make<arith::SubIOp>(zero, value));
  }

  Value isNormal(Value value) {
    auto type = mlir::cast<mlir::FloatType>(value.getType());
    const Value wide = type.isFloat(8) ? widenFp8(value) : value;
    const double smallest = llvm::APFloat::getSmallestNormalized(type.getFloatSemantics()).convertToDouble();
    const Value bound = make<arith::ConstantOp>(builder_.getFloatAttr(wide.getType(), smallest));
    return make<arith::AndIOp>(
        make<math::IsFiniteOp>(wide),
        make<arith::CmpFOp>(arith::CmpFPredicate::OGE, make<math::AbsFOp>(wide), bound));
  }

  mlir::Operation* op_;
  mlir::ImplicitLocOpBuilder builder_;
};

bool needsExpansion(mlir::Operation* op) {
  if (mlir::isa<arith::ExtFOp>(op)) return isFp8(op->getOperand(0).getType());
  if (mlir::isa<arith::TruncFOp>(op)) return isFp8(op->getResult(0).getType());
  return mlir::isa<math::IPowIOp, math::FPowIOp, math::AbsIOp, math::SincosOp, math::IsNormalOp>(op);
}

/// `afn` allows a cruder function, but does not ask for one.
void dropApproximation(mlir::Operation* op) {
  auto flagged = mlir::dyn_cast<arith::ArithFastMathInterface>(op);
  if (!flagged || !mlir::isa<math::MathDialect>(op->getDialect()) || !flagged.getFastMathFlagsAttr()) return;
  const auto flags =
      arith::bitEnumClear(flagged.getFastMathFlagsAttr().getValue(), arith::FastMathFlags::afn);
  op->setAttr(flagged.getFastMathAttrName(), arith::FastMathFlagsAttr::get(op->getContext(), flags));
}

}  // namespace

void expandArithmetic(mlir::gpu::GPUModuleOp module) {
  module.getContext()
      ->loadDialect<arith::ArithDialect, math::MathDialect, mlir::func::FuncDialect,
                    mlir::vector::VectorDialect>();
  computeFp8InF32(module);
  module->walk([](mlir::Operation* op) {
    dropApproximation(op);
    if (!needsExpansion(op)) return;
    const auto vector = mlir::dyn_cast<mlir::VectorType>(op->getResult(0).getType());
    op->replaceAllUsesWith(vector ? Expander(op).expandEachLane(vector)
                                  : Expander(op).expand(op->getOperands()));
    op->erase();
  });
}

}  // namespace tilegauge::compiler
