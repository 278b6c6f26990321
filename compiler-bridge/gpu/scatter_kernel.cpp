#include "compiler-bridge/gpu/scatter_kernel.h"

#include "compiler-bridge/gpu/map_kernel.h"
#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/tensor/updates.h"

namespace tilegauge::compiler {
namespace {

/// One trip of the kept loops, and all of the others in order.
void runStructured(Kernel& kernel, Placement& placement, linalg::LinalgOp op, const Index& trip) {
  const LoopNest nest(op);
  Indices point = nest.origin();
  nest.kept.place(trip, point);
  kernel.builder().loop(nest.reduced.size(), 1, {}, [&](const Index& step, ValueRange) {
    nest.reduced.place(step, point);
    Indices positions;
    Values before;
    for (const mlir::OpResult result : op->getResults()) {
      positions.push_back(
          linearize(applyMap(op.getIndexingMapMatchingResult(result), point), shapeOf(result)));
      before.push_back(kernel.memory().load(placement.of(result), positions.back()));
    }
    const Values after = kernel.elements().step(op, point, before);
    for (const auto& [result, position, element] : llvm::zip_equal(op->getResults(), positions, after)) {
      kernel.memory().store(placement.of(result), position, element);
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

void runTripOfScatter(Kernel& kernel, Placement& placement, Operation* op, const Index& trip) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    runStructured(kernel, placement, structured, trip);
    return;
  }
  const Value inserted = op->getOperand(0);
  const Value whole = op->getResult(0);
  const Indices inner = delinearize(trip, shapeOf(inserted));
  Indices outer;
  if (auto slice = dyn_cast<tensor::InsertSliceOp>(op)) {
    outer = coordinatesInWhole(kernel.elements(), slice, whole, inserted, inner);
  } else {
    for (const auto [index, size] :
         llvm::zip_equal(cast<tensor::InsertOp>(op).getIndices(), shapeOf(whole))) {
      outer.push_back(kernel.elements().offset(index, size));
    }
  }
  kernel.memory().store(placement.of(whole), linearize(outer, shapeOf(whole)),
                        kernel.elements().at(inserted, inner));
}

void launchScatter(GpuProgram& program, Operation* op) {
  for (const Value result : op->getResults()) {
    const Value earlier = earlierStateOf(result);
    if (program.isIn(earlier, program.placement().of(result))) continue;
    launchForEach(program, op->getLoc(), "copy", sizeOf(result), GlobalMemory::Order::Free,
                  [&](Kernel& kernel, const Index& position) {
                    kernel.hold(result, kernel.elements().atPosition(earlier, position));
                    kernel.storeMember(result, position);
                  });
  }
  if (!scatters(op)) return;
  launchForEach(
      program, op->getLoc(), "scatter", tripsOfScatter(op), GlobalMemory::Order::Strict,
      [&](Kernel& kernel, const Index& trip) { runTripOfScatter(kernel, program.placement(), op, trip); });
}

}  // namespace tilegauge::compiler
