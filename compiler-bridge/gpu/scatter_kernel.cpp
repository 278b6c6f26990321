#include "compiler-bridge/gpu/scatter_kernel.h"

#include "compiler-bridge/gpu/control_kernel.h"
#include "compiler-bridge/gpu/map_kernel.h"
#include "compiler-bridge/gpu/program.h"
#include "compiler-bridge/tensor/updates.h"

namespace tilegauge::compiler {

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
  launchForEach(program, op->getLoc(), "scatter", tripsOfScatter(op), GlobalMemory::Order::Strict,
                [&](Kernel& kernel, const Index& trip) {
                  BlockWorker worker(kernel);
                  runTripOfScatter(op, trip, program.placement(), worker);
                });
}

}  // namespace tilegauge::compiler
