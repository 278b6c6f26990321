#include "compiler-bridge/gpu/nvptx/index_checks.h"

#include <fmt/format.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/passes.h"
#include "isa/base/executable.h"

namespace tilegauge::compiler {
namespace {

namespace memref = mlir::memref;
using mlir::Value;

Value beforeCasts(Value array) {
  while (auto cast = array.getDefiningOp<memref::CastOp>()) array = cast.getSource();
  return array;
}

/// The machine itself knows where a buffer and a workgroup attribution end.
bool endIsWatched(Value array) {
  const auto argument = mlir::dyn_cast<mlir::BlockArgument>(array);
  auto kernel = argument ? mlir::dyn_cast<mlir::gpu::GPUFuncOp>(argument.getOwner()->getParentOp()) : nullptr;
  return kernel && !llvm::is_contained(kernel.getPrivateAttributions(), argument);
}

template <typename Access>
void assertInBounds(Access access) {
  const Value array = beforeCasts(access.getMemref());
  mlir::ImplicitLocOpBuilder builder(access.getLoc(), access);
  for (const auto [dimension, index] : llvm::enumerate(access.getIndices())) {
    if (dimension == 0 && endIsWatched(array)) continue;
    const Value size = builder.createOrFold<memref::DimOp>(access.getMemref(), dimension);
    mlir::cf::AssertOp::create(
        builder, mlir::arith::CmpIOp::create(builder, mlir::arith::CmpIPredicate::ult, index, size),
        fmt::format("{}indexes outside dimension {} of {}", kBoundsAssertion, dimension,
                    printed(array.getType())));
  }
}

}  // namespace

void assertIndicesInBounds(mlir::gpu::GPUModuleOp module) {
  module.getContext()->loadDialect<mlir::cf::ControlFlowDialect>();
  runPipeline(module, "lower-affine");
  module->walk(assertInBounds<memref::LoadOp>);
  module->walk(assertInBounds<memref::StoreOp>);
  module->walk(assertInBounds<memref::AtomicRMWOp>);
}

}  // namespace tilegauge::compiler
