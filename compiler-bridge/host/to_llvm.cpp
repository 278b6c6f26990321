#include "compiler-bridge/host/to_llvm.h"

#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "compiler-bridge/frontend/fp8.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/host/lower.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
using mlir::Value;

constexpr std::string_view kToLlvm =
    "arith-expand,memref-expand,convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm,"
    "reconcile-unrealized-casts";

Value callForFp8(mlir::ImplicitLocOpBuilder& builder, std::string_view name, mlir::Type fp8, Value operand,
                 mlir::Type result) {
  const Value format = arith::ConstantIntOp::create(
      builder, llvm::APFloat::SemanticsToEnum(mlir::cast<mlir::FloatType>(fp8).getFloatSemantics()), 32);
  auto call = mlir::func::CallOp::create(builder, name, result, mlir::ValueRange{format, operand});
  auto module = call->getParentOfType<mlir::ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto top = mlir::OpBuilder::atBlockBegin(module.getBody());
    mlir::func::FuncOp::create(top, module.getLoc(), name, call.getCalleeType()).setPrivate();
  }
  return call.getResult(0);
}

void convertFp8ByCalls(mlir::Operation* op) {
  if (!mlir::isa<arith::ExtFOp, arith::TruncFOp>(op)) return;
  Value value = op->getOperand(0);
  const mlir::Type from = value.getType();
  const mlir::Type to = op->getResult(0).getType();
  if (!from.isFloat(8) && !to.isFloat(8)) return;

  mlir::ImplicitLocOpBuilder builder(op->getLoc(), op);
  const mlir::Type i8 = builder.getI8Type();
  const mlir::Type i32 = builder.getI32Type();
  const mlir::Type f64 = builder.getF64Type();
  if (from.isFloat(8)) {
    value = arith::ExtUIOp::create(builder, i32, arith::BitcastOp::create(builder, i8, value));
    value = callForFp8(builder, kWidenFp8, from, value, f64);
    if (to != f64) value = arith::TruncFOp::create(builder, to, value);
  } else {
    if (from != f64) value = arith::ExtFOp::create(builder, f64, value);
    value = arith::TruncIOp::create(builder, i8, callForFp8(builder, kNarrowToFp8, to, value, i32));
    value = arith::BitcastOp::create(builder, to, value);
  }
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// Upstream's pass with these patterns refuses the ops that libm lacks, and its other lowering is less exact.
void callLibm(mlir::ModuleOp module) {
  mlir::RewritePatternSet patterns(module.getContext());
  mlir::populateMathToLibmConversionPatterns(patterns);
  std::ignore = mlir::applyPatternsGreedily(module, std::move(patterns));
}

}  // namespace

void lowerToLlvm(mlir::ModuleOp module) {
  module.lookupSymbol(kHostEntry)->setAttr("llvm.emit_c_interface", mlir::UnitAttr::get(module.getContext()));
  computeFp8InF32(module);
  module->walk(convertFp8ByCalls);
  runPipeline(module, "convert-math-to-funcs");
  callLibm(module);
  runPipeline(module, kToLlvm);
}

}  // namespace tilegauge::compiler
