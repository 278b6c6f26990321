#include "compiler-bridge/frontend/fp8.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/IR/TypeUtilities.h>

namespace tilegauge::compiler {
namespace {

namespace arith = mlir::arith;

bool computes(mlir::Operation* op) {
  const llvm::StringRef dialect = op->getName().getDialectNamespace();
  return (dialect == "arith" || dialect == "math") &&
         !mlir::isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp, arith::ExtFOp, arith::TruncFOp,
                    mlir::math::IsNormalOp>(op);
}

mlir::Type widened(mlir::Type type) {
  const mlir::Type f32 = mlir::Float32Type::get(type.getContext());
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return shaped ? shaped.cloneWith(std::nullopt, f32) : f32;
}

}  // namespace

bool isFp8(mlir::Type type) { return mlir::getElementTypeOrSelf(type).isFloat(8); }

void computeFp8InF32(mlir::Operation* root) {
  root->walk([](mlir::Operation* op) {
    if (!computes(op)) return;
    mlir::OpBuilder builder(op);
    for (mlir::OpOperand& operand : op->getOpOperands()) {
      const mlir::Type type = operand.get().getType();
      if (isFp8(type))
        operand.set(arith::ExtFOp::create(builder, op->getLoc(), widened(type), operand.get()));
    }
    builder.setInsertionPointAfter(op);
    for (mlir::Value result : op->getResults()) {
      const mlir::Type type = result.getType();
      if (!isFp8(type)) continue;
      result.setType(widened(type));
      auto narrow = arith::TruncFOp::create(builder, op->getLoc(), type, result);
      result.replaceAllUsesExcept(narrow, narrow);
    }
  });
}

}  // namespace tilegauge::compiler
