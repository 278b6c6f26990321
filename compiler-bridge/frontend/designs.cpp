#include "compiler-bridge/frontend/designs.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "compiler-bridge/aie/amdaie/bindings.h"
#include "compiler-bridge/design.h"
#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/hal/ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/parsed.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

template <typename Test>
bool holds(mlir::Operation* root, Test test) {
  return root->walk([&](mlir::Operation* op) { return mlir::WalkResult(mlir::failure(test(op))); })
      .wasInterrupted();
}

bool isAmdaie(mlir::Operation* op) { return op->getName().getDialectNamespace() == "amdaie"; }

llvm::StringRef deviceNamedBy(mlir::Operation* op) {
  if (auto device = mlir::dyn_cast<aie_ir::DeviceOp>(op)) return device.getMachine();
  if (!mlir::isa<mlir::ModuleOp, mlir::func::FuncOp, hal::ExecutableVariantOp>(op)) return {};
  for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
    if (const auto target = mlir::dyn_cast<hal::ExecutableTargetAttr>(attribute.getValue()))
      return target.getDevice();
    const auto name = mlir::dyn_cast<mlir::StringAttr>(attribute.getValue());
    if (name && attribute.getName().strref().ends_with("target_device")) return name;
  }
  return {};
}

}  // namespace

bool isDevice(mlir::Operation* op) { return mlir::isa<aie_ir::DeviceOp>(op); }

bool isDesignEntry(mlir::Operation* op) {
  if (auto device = mlir::dyn_cast<aie_ir::DeviceOp>(op))
    return device.getOps<aie_ir::RuntimeSequenceOp>().empty();
  return mlir::isa<aie_ir::RuntimeSequenceOp>(op) ||
         (mlir::isa<mlir::func::FuncOp>(op) && holds(op, isAmdaie));
}

bool configuresOthers(mlir::Operation* entry) {
  return holds(entry, [](mlir::Operation* op) { return op->getName().getStringRef() == "aiex.configure"; });
}

std::vector<Parameter> parametersOfDesign(mlir::Operation* entry) {
  auto function = mlir::dyn_cast<mlir::func::FuncOp>(entry);
  std::vector<Parameter> parameters;
  for (const mlir::Type type :
       function ? argumentTypesOf(function) : SmallVector<Type>(entry->getRegion(0).getArgumentTypes()))
    parameters.push_back(describe(type, entry));
  return parameters;
}

std::optional<NamedDevice> deviceOf(const Source& source) {
  std::optional<NamedDevice> named;
  // Inside out, so that a device's own name comes before that of the module around it.
  source.parsed().module.get()->walk([&](mlir::Operation* op) {
    const llvm::StringRef name = deviceNamedBy(op);
    if (!named && !name.empty()) named = {name.str(), toLocation(op->getLoc())};
  });
  if (named && named->name == "NPUDEVICE") {
    throw InputError(
        named->location,
        "NPUDEVICE stands for a device that mlir-aie's test scripts fill in; name it with --machine, "
        "such as --machine npu1_1col or --machine npu2_1col");
  }
  return named;
}

bool isDesign(const Source& source) {
  return holds(*source.parsed().module, [](mlir::Operation* op) { return isDevice(op) || isAmdaie(op); });
}

}  // namespace tilegauge::compiler
