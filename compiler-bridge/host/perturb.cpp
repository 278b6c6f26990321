#include "compiler-bridge/host/perturb.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include <cmath>
#include <random>

#include "compiler-bridge/host/profile.h"
#include "compiler-bridge/host/to_llvm.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
using mlir::Value;

constexpr int kDoubleDigits = 53;
constexpr int kFloatDigits = 24;

/// The largest gap between neighbours, relative to them.
double epsilonOf(int digits) { return std::ldexp(1.0, 1 - digits); }

/// An op that rounds.
struct Site {
  mlir::Operation* op = nullptr;
  Accumulation accumulation;

  /// Whether it adds to sums so often that nearly all the time is its own.
  bool isLargeSum() const {
    return mlir::isa<arith::AddFOp, arith::SubFOp>(op) && accumulation.terms > 1 &&
           op->getResult(0).getType().getIntOrFloatBitWidth() >= 16 && tripsAround(op) >= kTripsOfLargeSum;
  }

  /// The product that is only a term of this large sum, and is disturbed with it. It may be null.
  mlir::Operation* ownProduct() const {
    if (!isLargeSum()) return nullptr;
    auto product = op->getOperand(accumulation.termOperand).getDefiningOp<arith::MulFOp>();
    return product && product->hasOneUse() && product->getBlock() == op->getBlock() ? product : nullptr;
  }

  /// The innermost loop, if each of its trips adds to another element of this large sum. It may be null.
  mlir::scf::ForOp rowLoop() const {
    if (!isLargeSum()) return nullptr;
    auto loop = op->getParentOfType<mlir::scf::ForOp>();
    auto load = op->getOperand(1 - accumulation.termOperand).getDefiningOp<mlir::memref::LoadOp>();
    return load && llvm::is_contained(load.getIndices(), loop.getInductionVar()) ? loop : nullptr;
  }
};

/// Recomputes one op more widely, disturbs it, and rounds it back.
class Perturber {
 public:
  Perturber(const Site& site, Value seed, Value gain, std::mt19937& salts)
      : site_(site),
        op_(site.op),
        type_(mlir::cast<mlir::FloatType>(op_->getResult(0).getType())),
        digits_(static_cast<int>(type_.getFPMantissaWidth())),
        builder_(op_->getLoc(), op_),
        salts_(salts),
        step_(numberOfStep(seed)),
        gain_(digits_ >= kFloatDigits ? gain : real(1)) {}

  Value build() {
    if (site_.isLargeSum()) return addToLargeSum();
    Value value = computeWide(site_.accumulation);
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

  /// A number that differs for each step of the loops around the op. The elements of a row of large sums
  /// share it, so that all that follows from it leaves the innermost loop.
  Value numberOfStep(Value seed) {
    const mlir::scf::ForOp row = site_.rowLoop();
    for (auto loop = op_->getParentOfType<mlir::scf::ForOp>(); loop;
         loop = loop->getParentOfType<mlir::scf::ForOp>()) {
      if (loop == row || !loop.getInductionVar().getType().isIndex()) continue;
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

  double spreadOfTerms() const {
    return std::min(std::sqrt(site_.accumulation.terms) * epsilonOf(digits_) / 4, 0.5);
  }

  Value convert(Value value, mlir::Type to) {
    if (value.getType() == to) return value;
    const bool narrows = value.getType().getIntOrFloatBitWidth() > to.getIntOrFloatBitWidth();
    return narrows ? make<arith::TruncFOp>(to, value) : make<arith::ExtFOp>(to, value);
  }

  /// The value of the leading bit of an f32 or f64. It is finite even for an infinity.
  Value leadingBitOf(Value value) {
    const llvm::fltSemantics& format = mlir::cast<mlir::FloatType>(value.getType()).getFloatSemantics();
    const unsigned width = value.getType().getIntOrFloatBitWidth();
    const Value exponents = integer(llvm::APFloat::getInf(format).bitcastToAPInt().getZExtValue(), width);
    const Value largest = integer(llvm::APFloat::getLargest(format).bitcastToAPInt().getZExtValue(), width);
    const Value bits = make<arith::AndIOp>(make<arith::BitcastOp>(exponents.getType(), value), exponents);
    return make<arith::BitcastOp>(value.getType(), make<arith::MinSIOp>(bits, largest));
  }

  /// To round to the nearest after adding this is to round the sum at random: up to half of its last place.
  Value ditherOf(Value sum) {
    const Value share = make<arith::MulFOp>(make<arith::SIToFPOp>(builder_.getF64Type(), randomBits()),
                                            real(std::ldexp(epsilonOf(digits_), -32)));
    return make<arith::MulFOp>(leadingBitOf(sum), convert(share, type_));
  }

  /// From f32 to 16 bits, as `roundAtRandom` does from f64.
  Value halveAtRandom(Value single) {
    const int dropped = kFloatDigits - digits_;
    const Value raised = make<arith::AddIOp>(make<arith::BitcastOp>(builder_.getI32Type(), single),
                                             make<arith::ShRUIOp>(randomBits(), integer(32 - dropped)));
    if (type_.isBF16()) return cutToBf16(builder_, raised);
    const Value cut = make<arith::AndIOp>(raised, integer(~uint32_t{0} << dropped));
    return convert(make<arith::BitcastOp>(single.getType(), cut), type_);
  }

  /// The same noise in a few ops, without going through f64.
  Value addToLargeSum() {
    const mlir::Type wide = digits_ > kFloatDigits ? type_ : builder_.getF32Type();
    const unsigned termOperand = site_.accumulation.termOperand;
    const Value sum = convert(op_->getOperand(1 - termOperand), wide);
    mlir::Operation* product = site_.ownProduct();
    Value term = product ? make<arith::MulFOp>(convert(product->getOperand(0), wide),
                                               convert(product->getOperand(1), wide))
                         : convert(op_->getOperand(termOperand), wide);
    // As much as rounding a product at random would show.
    const double ownSpread = product ? 0.6 * epsilonOf(digits_) : 0;
    const Value factor = convert(jitter(real(1), std::hypot(spreadOfTerms(), ownSpread)), wide);
    term = make<arith::MulFOp>(term, factor);
    if (wide == type_) term = make<arith::AddFOp>(term, ditherOf(sum));
    mlir::Operation* addition = builder_.clone(*op_);
    addition->setOperand(termOperand, term);
    addition->setOperand(1 - termOperand, sum);
    addition->getResult(0).setType(wide);
    return wide == type_ ? addition->getResult(0) : halveAtRandom(addition->getResult(0));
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
      term = jitter(term, spreadOfTerms(), 1 + bias);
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

  const Site& site_;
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
    std::vector<Site> sites;
    llvm::SmallPtrSet<mlir::Operation*, 8> products;
    function->walk([&](mlir::Operation* op) {
      if (rounds(op)) products.insert(sites.emplace_back(op, accumulationOf(op)).ownProduct());
    });
    std::erase_if(sites, [&](const Site& site) { return products.contains(site.op); });
    builder.setInsertionPointToStart(&function.front());
    const Value seed = mlir::func::CallOp::create(builder, seedFunction).getResult(0);
    const Value gain = mlir::func::CallOp::create(builder, gainFunction).getResult(0);
    for (const Site& site : sites) {
      site.op->getResult(0).replaceAllUsesWith(Perturber(site, seed, gain, salts).build());
      site.op->erase();
    }
  }
}

}  // namespace tilegauge::compiler
