#include "compiler-bridge/host/to_llvm.h"

#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Arith/Transforms/Passes.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/fp8.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/host/loop_order.h"
#include "compiler-bridge/host/lower.h"

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;
using mlir::Value;

constexpr std::string_view kToLlvm =
    "arith-expand,memref-expand,convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm";

/// To verify after each of these passes would take as long as they do. The last step verifies once.
void runUnverified(mlir::ModuleOp module, std::string_view pipeline) {
  mlir::PassManager passes(module->getName());
  passes.enableVerifier(false);
  addPasses(passes, pipeline);
  runPasses(passes, module);
}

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

/// Rounds to the nearest even. The NaNs that come from bf16 operands have no bits that this would round.
void computeBf16InF32(mlir::Operation* op) {
  if (!mlir::isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(op)) return;
  Value result = op->getResult(0);
  if (!result.getType().isBF16()) return;
  mlir::ImplicitLocOpBuilder builder(op->getLoc(), op);
  mlir::Operation* wide = builder.clone(*op);
  builder.setInsertionPoint(wide);
  for (mlir::OpOperand& operand : wide->getOpOperands())
    operand.set(arith::ExtFOp::create(builder, builder.getF32Type(), operand.get()));
  wide->getResult(0).setType(builder.getF32Type());

  builder.setInsertionPoint(op);
  const auto number = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 32);
  };
  const Value bits = arith::BitcastOp::create(builder, builder.getI32Type(), wide->getResult(0));
  const Value isOdd =
      arith::AndIOp::create(builder, arith::ShRUIOp::create(builder, bits, number(16)), number(1));
  const Value raised =
      arith::AddIOp::create(builder, arith::AddIOp::create(builder, bits, number(0x7FFF)), isOdd);
  result.replaceAllUsesWith(cutToBf16(builder, raised));
  op->erase();
}

/// LLVM would call a function for each rounding to bf16.
void expandBf16(mlir::ModuleOp module) {
  module->walk(computeBf16InF32);
  mlir::RewritePatternSet patterns(module.getContext());
  arith::populateExpandBFloat16Patterns(patterns);
  std::ignore = mlir::applyPatternsGreedily(module, std::move(patterns));
}

}  // namespace

Value cutToBf16(mlir::ImplicitLocOpBuilder& builder, Value bits) {
  const Value upper = arith::ShRUIOp::create(builder, bits, arith::ConstantIntOp::create(builder, 16, 32));
  return arith::BitcastOp::create(builder, builder.getBF16Type(),
                                  arith::TruncIOp::create(builder, builder.getI16Type(), upper));
}

void lowerToLlvm(mlir::ModuleOp module, bool optimize) {
  module.lookupSymbol(kHostEntry)->setAttr("llvm.emit_c_interface", mlir::UnitAttr::get(module.getContext()));
  computeFp8InF32(module);
  module->walk(convertFp8ByCalls);
  runUnverified(module, "convert-math-to-funcs");
  callLibm(module);
  if (optimize) {
    blockRows(module);
    expandBf16(module);
  }
  runUnverified(module, kToLlvm);
  runPipeline(module, "reconcile-unrealized-casts");
}

}  // namespace tilegauge::compiler
