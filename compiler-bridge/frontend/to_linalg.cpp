#include "compiler-bridge/frontend/to_linalg.h"

#include <fmt/format.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Transforms/Passes.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/identity_maps.h"
#include "compiler-bridge/frontend/passes.h"

namespace tilegauge::compiler {
namespace {

struct IdentityMapsPass : mlir::PassWrapper<IdentityMapsPass, mlir::OperationPass<>> {
  llvm::StringRef getArgument() const override { return "tilegauge-identity-maps"; }

  void runOnOperation() override {
    getOperation()->walk([](mlir::linalg::GenericOp op) {
      op.setIndexingMapsAttr(mlir::Builder(op).getAffineMapArrayAttr(mapsWithoutNeedlessBroadcasts(op)));
    });
  }
};

bool decompose(mlir::Operation* op) {
  mlir::IRRewriter rewriter(op);
  if (!mlir::cast<mlir::DestinationStyleOpInterface>(op).hasPureTensorSemantics()) return false;
  if (auto pack = mlir::dyn_cast<mlir::linalg::PackOp>(op)) {
    return mlir::succeeded(mlir::linalg::lowerPack(rewriter, pack, /*lowerPadLikeWithInsertSlice=*/false));
  }
  if (auto unpack = mlir::dyn_cast<mlir::linalg::UnPackOp>(op)) {
    return mlir::succeeded(
        mlir::linalg::lowerUnPack(rewriter, unpack, /*lowerUnpadLikeWithExtractSlice=*/false));
  }
  const auto results = mlir::cast<mlir::linalg::SoftmaxOp>(op).decomposeOperation(rewriter);
  if (mlir::succeeded(results)) rewriter.replaceOp(op, *results);
  return mlir::succeeded(results);
}

}  // namespace

void addToLinalgPasses(mlir::OpPassManager& passes) {
  addPasses(passes, kLowerTosa);
  passes.addPass(mlir::createCanonicalizerPass());
  passes.addPass(std::make_unique<IdentityMapsPass>());
}

void decomposeAggregates(mlir::ModuleOp module) {
  std::vector<mlir::Operation*> aggregates;
  module->walk([&](mlir::Operation* op) {
    if (mlir::isa<mlir::linalg::PackOp, mlir::linalg::UnPackOp, mlir::linalg::SoftmaxOp>(op)) {
      aggregates.push_back(op);
    }
  });
  for (mlir::Operation* op : aggregates) {
    if (decompose(op)) continue;
    unsupported(op,
                fmt::format("{} is supported only on tensors, with static tiles", printed(op->getName())));
  }
}

void requireNoTosa(mlir::ModuleOp module) {
  // The last one is the cause: those before it may only be its constant operands.
  mlir::Operation* left = nullptr;
  module->walk([&](mlir::Operation* op) {
    if (op->getName().getDialectNamespace() == "tosa") left = op;
  });
  if (left) unsupported(left, fmt::format("MLIR has no lowering for this {}", printed(left->getName())));
}

}  // namespace tilegauge::compiler
