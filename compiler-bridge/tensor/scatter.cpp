// The ops that update a tensor in place.
#include "compiler-bridge/tensor/control_flow.h"

namespace tilegauge::compiler {
namespace {

/// One trip of the kept loops, and all of the others in order.
void runStructured(linalg::LinalgOp op, const Index& trip, Placement& placement, Worker& worker) {
  const LoopNest nest(op);
  Indices point = nest.origin();
  nest.kept.place(trip, point);
  worker.builder().loop(nest.reduced.size(), 1, {}, [&](const Index& step, ValueRange) {
    nest.reduced.place(step, point);
    Indices positions;
    Values before;
    for (const mlir::OpResult result : op->getResults()) {
      positions.push_back(
          linearize(applyMap(op.getIndexingMapMatchingResult(result), point), shapeOf(result)));
      before.push_back(worker.load(placement.of(result), positions.back()));
    }
    const Values after = worker.elements().step(op, point, before);
    for (const auto& [result, position, element] : llvm::zip_equal(op->getResults(), positions, after)) {
      worker.store(placement.of(result), position, element);
    }
    return Values();
  });
}

}  // namespace

bool scatters(Operation* op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? !LoopNest(structured).isRegular : isa<tensor::InsertOp, tensor::InsertSliceOp>(op);
}

int64_t tripsOfScatter(Operation* op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? LoopNest(structured).kept.size() : sizeOf(op->getOperand(0));
}

void runTripOfScatter(Operation* op, const Index& trip, Placement& placement, Worker& worker) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    runStructured(structured, trip, placement, worker);
    return;
  }
  const Value inserted = op->getOperand(0);
  const Value whole = op->getResult(0);
  const Indices inner = delinearize(trip, shapeOf(inserted));
  Indices outer;
  if (auto slice = dyn_cast<tensor::InsertSliceOp>(op)) {
    outer = coordinatesInWhole(worker.elements(), slice, whole, inserted, inner);
  } else {
    for (const auto [index, size] :
         llvm::zip_equal(cast<tensor::InsertOp>(op).getIndices(), shapeOf(whole))) {
      outer.push_back(worker.elements().offset(index, size));
    }
  }
  worker.store(placement.of(whole), linearize(outer, shapeOf(whole)), worker.elements().at(inserted, inner));
}

}  // namespace tilegauge::compiler
