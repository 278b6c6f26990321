#include "compiler-bridge/host/splats.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

#include "isa/base/tensor.h"

namespace tilegauge::compiler {

void fillLargeSplats(mlir::ModuleOp module) {
  constexpr uint64_t kMostElementsKept = 1 << 16;
  module->walk([](mlir::arith::ConstantOp constant) {
    const auto splat = mlir::dyn_cast<mlir::SplatElementsAttr>(constant.getValue());
    const auto type = mlir::dyn_cast<mlir::RankedTensorType>(constant.getType());
    if (!splat || !type || !type.getElementType().isSignlessIntOrIndexOrFloat()) return;
    if (TensorType{.shape = type.getShape().vec()}.elements() <= kMostElementsKept) return;
    mlir::ImplicitLocOpBuilder builder(constant.getLoc(), constant);
    const mlir::Value value =
        mlir::arith::ConstantOp::create(builder, splat.getSplatValue<mlir::TypedAttr>());
    const mlir::Value empty = mlir::tensor::EmptyOp::create(builder, type, mlir::ValueRange());
    constant.replaceAllUsesWith(mlir::linalg::FillOp::create(builder, value, empty).getResult(0));
    constant.erase();
  });
}

}  // namespace tilegauge::compiler
