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

class ToLinalgPass : public mlir::PassWrapper<ToLinalgPass, mlir::OperationPass<mlir::ModuleOp>> {
 public:
  ToLinalgPass() {
    addPasses(upstream_, kLowerTosa);
    upstream_.addPass(mlir::createCanonicalizerPass());
  }

  llvm::StringRef getArgument() const override { return "tilegauge-to-linalg"; }

  llvm::StringRef getDescription() const override {
    return "Lower TOSA to linalg, with a constant index only where an operand is really broadcast";
  }

  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    upstream_.getDependentDialects(registry);
  }

  void runOnOperation() override {
    const auto lower = [&](mlir::ModuleOp module) {
      return mlir::WalkResult(runPipeline(upstream_, module));
    };
    if (getOperation()->walk(lower).wasInterrupted()) signalPassFailure();
    getOperation()->walk([](mlir::linalg::GenericOp op) {
      op.setIndexingMapsAttr(mlir::Builder(op).getAffineMapArrayAttr(mapsWithoutNeedlessBroadcasts(op)));
    });
  }

 private:
  mlir::OpPassManager upstream_{mlir::ModuleOp::getOperationName()};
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

std::unique_ptr<mlir::Pass> createToLinalgPass() { return std::make_unique<ToLinalgPass>(); }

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
