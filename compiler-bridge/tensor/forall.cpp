#include "compiler-bridge/tensor/forall.h"

namespace tilegauge::compiler {
namespace {

scf::ValueVector copyBody(scf::ForallOp forall, mlir::OpBuilder& b, ValueRange counters, ValueRange outputs) {
  mlir::IRMapping known;
  known.map(forall.getInductionVars(), counters);
  known.map(forall.getRegionIterArgs(), outputs);
  for (Operation& op : forall.getBody()->without_terminator()) b.clone(op, known);
  scf::ValueVector updated(outputs.begin(), outputs.end());
  for (auto insert : forall.getTerminator().getBody()->getOps<tensor::ParallelInsertSliceOp>()) {
    Value& whole = updated[cast<mlir::BlockArgument>(insert.getDest()).getArgNumber() - forall.getRank()];
    const auto mapped = [&](ValueRange values) {
      return llvm::map_to_vector(values, [&](Value value) { return known.lookupOrDefault(value); });
    };
    whole = tensor::InsertSliceOp::create(
        b, insert.getLoc(), whole.getType(), known.lookupOrDefault(insert.getSource()), whole,
        mapped(insert.getOffsets()), mapped(insert.getSizes()), mapped(insert.getStrides()),
        insert.getStaticOffsets(), insert.getStaticSizes(), insert.getStaticStrides());
  }
  return updated;
}

}  // namespace

void serializeForalls(mlir::func::FuncOp function) {
  function.walk([](scf::ForallOp forall) {
    mlir::IRRewriter rewriter(forall);
    const Values lower = forall.getLowerBound(rewriter);
    const Values upper = forall.getUpperBound(rewriter);
    const Values steps = forall.getStep(rewriter);
    const scf::LoopNest nest =
        scf::buildLoopNest(rewriter, forall.getLoc(), lower, upper, steps, forall.getOutputs(),
                           [&](mlir::OpBuilder& b, mlir::Location, ValueRange counters, ValueRange outputs) {
                             return copyBody(forall, b, counters, outputs);
                           });
    rewriter.replaceOp(forall, nest.results);
  });
}

}  // namespace tilegauge::compiler
