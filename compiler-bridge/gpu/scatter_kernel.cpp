#include "compiler-bridge/gpu/scatter_kernel.h"

#include "compiler-bridge/gpu/map_kernel.h"
#include "compiler-bridge/gpu/program.h"

namespace tilegauge::compiler {

void scatterFrom(Kernel& kernel, Placement& placement, linalg::LinalgOp op, const Index& trip) {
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

void launchScatter(GpuProgram& program, linalg::LinalgOp op) {
  for (const mlir::OpResult result : op->getResults()) {
    launchForEach(program, op.getLoc(), "copy", sizeOf(result), GlobalMemory::Order::Free,
                  [&](Kernel& kernel, const Index& position) {
                    kernel.hold(result, kernel.elements().atPosition(
                                            op.getDpsInits()[result.getResultNumber()], position));
                    kernel.storeMember(result, position);
                  });
  }
  launchForEach(
      program, op.getLoc(), "scatter", LoopNest(op).kept.size(), GlobalMemory::Order::Strict,
      [&](Kernel& kernel, const Index& trip) { scatterFrom(kernel, program.placement(), op, trip); });
}

}  // namespace tilegauge::compiler
