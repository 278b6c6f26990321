#include "compiler-bridge/host/perturb.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include <cmath>
#include <random>

#include "compiler-bridge/host/profile.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
using mlir::Value;

constexpr int kDoubleDigits = 53;
constexpr int kFloatDigits = 24;

/// The largest gap between neighbours, relative to them.
double epsilonOf(int digits) { return std::ldexp(1.0, 1 - digits); }

/// Recomputes one op in f64, disturbs it, and rounds it back.
class Perturber {
 public:
  Perturber(mlir::Operation* op, Value seed, Value gain, std::mt19937& salts)
      : op_(op),
        type_(mlir::cast<mlir::FloatType>(op->getResult(0).getType())),
        digits_(static_cast<int>(type_.getFPMantissaWidth())),
        builder_(op->getLoc(), op),
        salts_(salts),
        step_(numberOfStep(seed)),
        gain_(digits_ >= kFloatDigits ? gain : real(1)) {}

  Value build(Accumulation accumulation) {
    Value value = computeWide(accumulation);
    if (isApproximated(op_)) value = jitter(value, 2 * epsilonOf(std::max(digits_, kFloatDigits)));
    return digits_ >= kDoubleDigits ? jitter(value, 1.5 * epsilonOf(digits_)) : roundAtRandom(value);
  }

 private:
  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return Op::create(builder_, arguments...);
  }

  Value integer(uint64_t value, unsigned width = 32) {
    return make<arith::ConstantOp>(
        builder_.getIntegerAttr(builder_.getIntegerType(width), llvm::APInt(width, value)));
  }

  Value real(double value) { return make<arith::ConstantOp>(builder_.getF64FloatAttr(value)); }

  /// A number that differs for each step of the loops around the op.
  Value numberOfStep(Value seed) {
    for (auto loop = op_->getParentOfType<mlir::scf::ForOp>(); loop;
         loop = loop->getParentOfType<mlir::scf::ForOp>()) {
      if (!loop.getInductionVar().getType().isIndex()) continue;
      const Value index = make<arith::IndexCastOp>(builder_.getI32Type(), loop.getInductionVar());
      seed = make<arith::AddIOp>(seed, make<arith::MulIOp>(index, integer(salts_() | 1)));
    }
    return seed;
  }

  /// 32 bits, of which the upper are the best.
  Value randomBits() {
    Value bits = make<arith::AddIOp>(step_, integer(salts_()));
    for (const uint32_t factor : {0x85ebca6bU, 0xc2b2ae35U}) {
      bits = make<arith::MulIOp>(make<arith::XOrIOp>(bits, make<arith::ShRUIOp>(bits, integer(15))),
                                 integer(factor));
    }
    return bits;
  }

  /// The value times a factor within `spread` of `centre`.
  Value jitter(Value value, double spread, double centre = 1) {
    const Value noise = make<arith::SIToFPOp>(builder_.getF64Type(), randomBits());
    return make<arith::MulFOp>(
        value, make<arith::AddFOp>(
                   make<arith::MulFOp>(noise, make<arith::MulFOp>(gain_, real(std::ldexp(spread, -31)))),
                   real(centre)));
  }

  Value computeWide(Accumulation accumulation) {
    const mlir::Type f64 = builder_.getF64Type();
    llvm::SmallVector<Value> operands(op_->getOperands());
    for (Value& operand : operands) {
      if (operand.getType().isFloat() && operand.getType() != f64)
        operand = make<arith::ExtFOp>(f64, operand);
    }
    if (mlir::isa<arith::TruncFOp>(op_)) return operands[0];
    if (accumulation.terms > 1 && !mlir::isa<arith::MulFOp>(op_)) {
      Value& term = operands[accumulation.termOperand];
      const double epsilon = epsilonOf(digits_);
      // Nothing wider shows the bias of a sum in f64, so it is given the worst.
      const double bias = digits_ >= kDoubleDigits ? accumulation.terms * epsilon / 8 : 0;
      term = jitter(term, std::min(std::sqrt(accumulation.terms) * epsilon / 4, 0.5), 1 + bias);
    }
    mlir::Operation* wide = builder_.clone(*op_);
    wide->setOperands(operands);
    wide->getResult(0).setType(f64);
    return wide->getResult(0);
  }

  /// Adds a random fraction of the last place, and cuts.
  Value roundAtRandom(Value wide) {
    const int dropped = kDoubleDigits - digits_;
    const mlir::Type i64 = builder_.getI64Type();
    const Value fraction = make<arith::ShLIOp>(make<arith::ExtUIOp>(i64, randomBits()), integer(32, 64));
    const Value raised = make<arith::AddIOp>(make<arith::BitcastOp>(i64, wide),
                                             make<arith::ShRUIOp>(fraction, integer(64 - dropped, 64)));
    const Value cut = make<arith::BitcastOp>(
        wide.getType(), make<arith::AndIOp>(raised, integer(~uint64_t{0} << dropped, 64)));
    const Value single = make<arith::TruncFOp>(builder_.getF32Type(), cut);
    return type_.isF32() ? single : make<arith::TruncFOp>(type_, single);
  }

  mlir::Operation* op_;
  mlir::FloatType type_;
  int digits_;
  mlir::ImplicitLocOpBuilder builder_;
  std::mt19937& salts_;
  Value step_;
  Value gain_;
};

}  // namespace

void perturbRounding(mlir::ModuleOp module) {
  auto builder = mlir::ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
  const auto declare = [&](std::string_view name, mlir::Type result) {
    auto function = mlir::func::FuncOp::create(builder, name, builder.getFunctionType({}, result));
    function.setPrivate();
    return function;
  };
  const mlir::func::FuncOp seedFunction = declare(kSeedFunction, builder.getI32Type());
  const mlir::func::FuncOp gainFunction = declare(kGainFunction, builder.getF64Type());
  std::mt19937 salts(1);  // NOLINT(bugprone-random-generator-seed): the same input gives the same tolerance.
  for (mlir::func::FuncOp function : module.getOps<mlir::func::FuncOp>()) {
    if (function.isExternal()) continue;
    std::vector<std::pair<mlir::Operation*, Accumulation>> sites;
    function->walk([&](mlir::Operation* op) {
      if (rounds(op)) sites.emplace_back(op, accumulationOf(op));
    });
    builder.setInsertionPointToStart(&function.front());
    const Value seed = mlir::func::CallOp::create(builder, seedFunction).getResult(0);
    const Value gain = mlir::func::CallOp::create(builder, gainFunction).getResult(0);
    for (const auto& [op, accumulation] : sites) {
      op->getResult(0).replaceAllUsesWith(Perturber(op, seed, gain, salts).build(accumulation));
      op->erase();
    }
  }
}

}  // namespace tilegauge::compiler
