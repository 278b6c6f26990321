#include "compiler-bridge/host/guards.h"

#include <fmt/format.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Matchers.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/host/profile.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;

HostFault faultOf(mlir::cf::AssertOp assertion) {
  const Location where = toLocation(assertion.getLoc());
  const llvm::StringRef message = assertion.getMsg();
  if (!message.starts_with("ERROR: Runtime op verification failed")) {
    return {"assertion", where, "the assertion fails: " + message.str()};
  }
  const llvm::StringRef cause = message.split("^ ").second.split('\n').first;
  return {"out-of-bounds", where, "this op goes outside its operand: " + cause.str()};
}

bool mayDivideByZero(mlir::Operation* op) {
  return mlir::isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
                   arith::CeilDivUIOp, arith::FloorDivSIOp>(op) &&
         op->getResult(0).getType().isIntOrIndex() &&
         !mlir::matchPattern(op->getOperand(1), mlir::m_NonZero());
}

}  // namespace

void countOpenEndedSteps(mlir::ModuleOp module) {
  constexpr double kStepsOfCounting = 16;
  auto builder = mlir::ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  auto count =
      mlir::func::FuncOp::create(builder, kStepFunction, builder.getFunctionType(builder.getI64Type(), {}));
  count.setPrivate();
  module->walk([&](mlir::Operation* op) {
    if (op->getNumSuccessors() == 0 && !mlir::isa<mlir::scf::ConditionOp>(op)) return;
    const double steps = kStepsOfCounting + (op->getNumSuccessors() == 0 ? stepsOf(op->getParentOp()) : 0);
    builder.setInsertionPoint(op);
    const mlir::Value amount =
        arith::ConstantIntOp::create(builder, static_cast<int64_t>(std::min(steps, 1e18)), 64);
    mlir::func::CallOp::create(builder, count, amount);
  });
}

std::vector<HostFault> insertGuards(mlir::ModuleOp module) {
  module.getContext()->loadDialect<mlir::scf::SCFDialect>();
  auto builder = mlir::ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  auto report =
      mlir::func::FuncOp::create(builder, kFaultFunction, builder.getFunctionType(builder.getI32Type(), {}));
  report.setPrivate();

  std::vector<HostFault> faults;
  const auto faultIfZero = [&](mlir::Operation* op, mlir::Value value, HostFault fault) {
    builder.setInsertionPoint(op);
    const mlir::Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(value.getType()));
    const mlir::Value isZero = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, value, zero);
    builder.setInsertionPointToStart(
        mlir::scf::IfOp::create(builder, isZero, /*withElseRegion=*/false).thenBlock());
    const mlir::Value index = arith::ConstantIntOp::create(builder, static_cast<int64_t>(faults.size()), 32);
    mlir::func::CallOp::create(builder, report, index);
    faults.push_back(std::move(fault));
  };
  module->walk([&](mlir::Operation* op) {
    if (auto assertion = mlir::dyn_cast<mlir::cf::AssertOp>(op)) {
      faultIfZero(op, assertion.getArg(), faultOf(assertion));
      op->erase();
    } else if (mayDivideByZero(op)) {
      faultIfZero(op, op->getOperand(1),
                  {"division-by-zero", toLocation(op->getLoc()), "an integer is divided by zero"});
    }
  });
  return faults;
}

}  // namespace tilegauge::compiler
