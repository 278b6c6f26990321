#include "compiler-bridge/host/lower.h"

#include <fmt/format.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Linalg/Utils/Utils.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/frontend/storage.h"
#include "compiler-bridge/frontend/to_linalg.h"
#include "compiler-bridge/host/loop_order.h"
#include "compiler-bridge/host/splats.h"
#include "compiler-bridge/host/split.h"

namespace tilegauge::compiler {
namespace {

/// The allocator aligns, since rounding an address would hide from LLVM that buffers do not overlap.
constexpr std::string_view kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops buffer-alignment=0 "
    "function-boundary-type-conversion=identity-layout-map},canonicalize,cse";

constexpr std::string_view kToLoops =
    "convert-linalg-to-loops,func.func(scf-forall-to-for,lower-vector-multi-reduction),convert-vector-to-scf,"
    "expand-strided-metadata,affine-expand-index-ops,lower-affine,math-expand-ops{ops=rsqrt,clampf},"
    "canonicalize";

/// A program may compute, but not reach into this process.
void refuseForeignCode(mlir::ModuleOp module) {
  mlir::Operation* foreign = nullptr;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    auto call = mlir::dyn_cast<mlir::func::CallOp>(op);
    const bool lacksBody = call && module.lookupSymbol<mlir::func::FuncOp>(call.getCallee()).isExternal();
    if (!foreign &&
        (lacksBody || dialect == "llvm" || dialect == "gpu" || mlir::isa<mlir::func::ConstantOp>(op)))
      foreign = op;
  });
  if (auto call = mlir::dyn_cast_if_present<mlir::func::CallOp>(foreign)) {
    unsupported(call, fmt::format("the host cannot call {}: it has no body", call.getCallee().str()));
  }
  if (foreign) unsupported(foreign, fmt::format("the host does not run {}", printed(foreign->getName())));
}

void takeAndReturnArrays(mlir::func::FuncOp function) {
  llvm::BitVector scalars;
  for (const mlir::Type type : function.getArgumentTypes())
    scalars.push_back(!mlir::isa<mlir::ShapedType>(type));
  std::ignore = function.eraseArguments(scalars);
  function.walk([&](mlir::func::ReturnOp exit) {
    mlir::OpBuilder builder(exit);
    for (mlir::OpOperand& result : exit->getOpOperands()) {
      const mlir::Value value = result.get();
      if (!mlir::isa<mlir::ShapedType>(value.getType())) {
        result.set(mlir::tensor::FromElementsOp::create(
            builder, exit.getLoc(), mlir::RankedTensorType::get({}, value.getType()), value));
      } else if (auto cast = value.getDefiningOp<mlir::tensor::CastOp>(); cast && !cast.getType().hasRank()) {
        result.set(cast.getSource());
      }
    }
    function.setType(builder.getFunctionType(function.getArgumentTypes(), exit.getOperandTypes()));
  });
}

/// Lets TOSA's shape inference see the arguments' shapes.
void showShapesToTosa(mlir::tensor::CastOp cast) {
  if (!cast.getSource().getType().hasStaticShape()) return;
  cast.getResult().replaceUsesWithIf(cast.getSource(), [](mlir::OpOperand& use) {
    return mlir::isa<mlir::tosa::TosaDialect>(use.getOwner()->getDialect()) &&
           mlir::isa<mlir::InferShapedTypeOpInterface>(use.getOwner());
  });
}

/// Bufferization takes cubic time in the ops that might share a buffer, so those that need not get their own.
void giveOwnBuffers(mlir::linalg::GenericOp op) {
  mlir::OpBuilder builder(op);
  for (mlir::OpOperand& init : op.getDpsInitsMutable()) {
    const auto type = mlir::dyn_cast<mlir::RankedTensorType>(init.get().getType());
    if (!type || op.payloadUsesValueFromOperand(&init)) continue;
    // Bufferization would drop the first contents even of an output that is written only in part.
    const bool isOverwritten = op.getMatchingIndexingMap(&init).isPermutation();
    if (isOverwritten && !type.hasStaticShape()) continue;
    init.set(mlir::bufferization::AllocTensorOp::create(builder, op.getLoc(), type, mlir::ValueRange(),
                                                        isOverwritten ? nullptr : init.get()));
  }
}

void freeTemporaries(mlir::ModuleOp module) {
  bool isManagedByHand = false;
  module->walk([&](mlir::Operation* op) {
    isManagedByHand |= mlir::isa<mlir::memref::DeallocOp>(op) || op->getNumSuccessors() > 0;
  });
  if (!isManagedByHand)
    runPipeline(module, "buffer-deallocation-pipeline,func.func(optimize-allocation-liveness)");
  runPipeline(module, "convert-bufferization-to-memref");
}

/// A strided `memref.copy` would need a library.
void copyWithLoops(mlir::ModuleOp module) {
  module->walk([](mlir::memref::CopyOp copy) {
    if (!copy.getSource().getType().hasRank() || !copy.getTarget().getType().hasRank()) return;
    mlir::OpBuilder builder(copy);
    mlir::linalg::makeMemRefCopyOp(builder, copy.getLoc(), copy.getSource(), copy.getTarget());
    copy.erase();
  });
}

}  // namespace

void lowerToLoops(mlir::func::FuncOp function) {
  auto module = function->getParentOfType<mlir::ModuleOp>();
  module.getContext()->loadDialect<mlir::bufferization::BufferizationDialect, mlir::linalg::LinalgDialect>();
  refuseForeignCode(module);
  function.setName(kHostEntry);
  runPipeline(module, "inline,symbol-dce");
  module->walk(showShapesToTosa);
  runPipeline(module, kLowerTosa);
  runPipeline(module, "convert-elementwise-to-linalg,canonicalize");
  requireNoTosa(module);
  decomposeAggregates(module);
  stripSigns(module);
  fillLargeSplats(module);
  takeAndReturnArrays(function);
  runPipeline(module, "linalg-generalize-named-ops");
  module->walk(moveRowLoopInnermost);
  splitLongFunction(function);
  runPipeline(module, "lower-affine,generate-runtime-verification{verbose-level=0},canonicalize");
  module->walk(giveOwnBuffers);
  runPipeline(module, kBufferize);
  freeTemporaries(module);
  copyWithLoops(module);
  module->walk(lowerLargeReduction);
  runPipeline(module, kToLoops);
  if (llvm::all_of(function.getResultTypes(), llvm::IsaPred<mlir::MemRefType>)) return;
  unsupported(function, "the host cannot return a result whose rank is not known");
}

}  // namespace tilegauge::compiler
