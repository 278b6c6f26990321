#include "compiler-bridge/aie/amdaie/to_aie.h"
#include "compiler-bridge/aie/design/device.h"
#include "compiler-bridge/aie/design/reading.h"
#include "compiler-bridge/design.h"
#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/frontend/designs.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/parsed.h"

namespace tilegauge::compiler {

aie::Design lowerDesign(const Source& source, const Call& call, const aie::Spec& spec,
                        const Externals& externals) {
  mlir::Operation* entry = findEntry(source, call.entry, call.location).op;
  if (auto function = mlir::dyn_cast<mlir::func::FuncOp>(entry))
    return lowerToDesign(function, call.arguments, spec, externals);
  if (mlir::isa<aie_ir::DeviceOp>(entry)) return lowerDevice(entry, nullptr, call.arguments, spec, externals);
  if (!mlir::isa<aie_ir::RuntimeSequenceOp>(entry))
    unsupported(entry, "this is no runtime sequence of an aie.device");
  return lowerDevice(entry->getParentOp(), entry, call.arguments, spec, externals);
}

Unbound lowerUnbound(const Source& source, const aie::Spec& spec) {
  Unbound unbound;
  for (aie_ir::DeviceOp device : allOf<aie_ir::DeviceOp>(*source.parsed().module)) {
    auto sequences = llvm::to_vector(device.getOps<aie_ir::RuntimeSequenceOp>());
    if (sequences.empty()) sequences.emplace_back();
    for (aie_ir::RuntimeSequenceOp sequence : sequences) {
      unbound.designs.push_back(lowerDevice(device, sequence, std::nullopt, spec, {}));
    }
  }
  for (const Callable& callable : findCallables(*source.parsed().module)) {
    auto function = mlir::dyn_cast<mlir::func::FuncOp>(callable.op);
    if (function && isDesignEntry(function)) addUnbound(function, spec, unbound);
  }
  return unbound;
}

}  // namespace tilegauge::compiler
