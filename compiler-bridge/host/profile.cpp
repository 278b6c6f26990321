#include "compiler-bridge/host/profile.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using mlir::scf::ForOp;

double tripsOf(ForOp loop) {
  constexpr double kGuess = 256;
  const std::optional<llvm::APInt> trips = loop.getStaticTripCount();
  return trips ? trips->roundToDouble() : kGuess;
}

/// The steps of those loops around the op that pass the test.
template <typename Test>
double tripsAround(mlir::Operation* op, Test test) {
  double trips = 1;
  for (auto loop = op->getParentOfType<ForOp>(); loop; loop = loop->getParentOfType<ForOp>()) {
    if (test(loop)) trips *= tripsOf(loop);
  }
  return trips;
}

/// How often the loops bring the op's result back to it as `running`.
double timesCarried(mlir::Operation* op, mlir::Value running) {
  if (const auto carried = mlir::dyn_cast<mlir::BlockArgument>(running)) {
    auto loop = mlir::dyn_cast<ForOp>(carried.getOwner()->getParentOp());
    if (!loop || carried == loop.getInductionVar()) return 1;
    return tripsOf(loop) * timesCarried(op, loop.getTiedLoopInit(carried)->get());
  }
  auto load = running.getDefiningOp<mlir::memref::LoadOp>();
  if (!load) return 1;
  const auto storesBack = [&](mlir::memref::StoreOp store) {
    return store.getMemRef() == load.getMemRef() && llvm::equal(store.getIndices(), load.getIndices());
  };
  if (llvm::none_of(op->getBlock()->getOps<mlir::memref::StoreOp>(), storesBack)) return 1;
  return tripsAround(op, [&](ForOp loop) {
    return llvm::all_of(load->getOperands(), [&](mlir::Value operand) {
      const auto index = mlir::dyn_cast<mlir::BlockArgument>(operand);
      return index ? index != loop.getInductionVar() : loop.isDefinedOutsideOfLoop(operand);
    });
  });
}

bool givesOneFloat(mlir::Operation* op) {
  return op->getNumResults() == 1 && op->getResult(0).getType().isFloat();
}

bool jumps(mlir::Operation* op) {
  if (auto comparison = mlir::dyn_cast<arith::CmpFOp>(op)) return comparison.getLhs() != comparison.getRhs();
  return mlir::isa<arith::FPToSIOp, arith::FPToUIOp, arith::RemFOp, math::CeilOp, math::FloorOp,
                   math::RoundEvenOp, math::RoundOp, math::TruncOp>(op);
}

}  // namespace

bool isApproximated(mlir::Operation* op) {
  return givesOneFloat(op) && mlir::isa_and_present<math::MathDialect>(op->getDialect()) &&
         !mlir::isa<math::AbsFOp, math::CeilOp, math::CopySignOp, math::FloorOp, math::FmaOp,
                    math::RoundEvenOp, math::RoundOp, math::SqrtOp, math::TruncOp>(op);
}

bool rounds(mlir::Operation* op) {
  return isApproximated(op) ||
         (givesOneFloat(op) && mlir::isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
                                         arith::TruncFOp, math::FmaOp, math::SqrtOp>(op));
}

Accumulation accumulationOf(mlir::Operation* op) {
  if (mlir::isa<math::FmaOp>(op)) return {timesCarried(op, op->getOperand(2)), 0};
  if (!mlir::isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op)) return {};
  const double first = timesCarried(op, op->getOperand(0));
  const double second = timesCarried(op, op->getOperand(1));
  return {std::max({first, second, 1.0}), first > second ? 1U : 0U};
}

double tripsAround(mlir::Operation* op) {
  return tripsAround(op, [](ForOp) { return true; });
}

double stepsOf(mlir::Operation* op) {
  double inside = 0;
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Operation& inner : region.getOps()) inside += stepsOf(&inner);
  }
  auto loop = mlir::dyn_cast<ForOp>(op);
  return 1 + (loop ? tripsOf(loop) : 1) * inside;
}

Profile profileOf(mlir::ModuleOp module) {
  Profile profile = {.steps = stepsOf(module)};
  module->walk([&](mlir::Operation* op) {
    ++profile.ops;
    profile.jumps |= jumps(op);
    if (!rounds(op)) return;
    ++profile.roundingOps;
    profile.approximates |= isApproximated(op);
    profile.longestSum = std::max(profile.longestSum, accumulationOf(op).terms);
    auto type = mlir::cast<mlir::FloatType>(op->getResult(0).getType());
    if (!profile.narrowest || type.getFPMantissaWidth() < profile.narrowest.getFPMantissaWidth())
      profile.narrowest = type;
  });
  return profile;
}

}  // namespace tilegauge::compiler
