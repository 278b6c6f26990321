#include "compiler-bridge/frontend/designs.h"

#include <fmt/format.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include <map>

#include "compiler-bridge/design.h"
#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/hal/ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/parsed.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

constexpr uint64_t kMaxBindings = 1024;

template <typename Test>
bool holds(mlir::Operation* root, Test test) {
  return root->walk([&](mlir::Operation* op) { return mlir::WalkResult(mlir::failure(test(op))); })
      .wasInterrupted();
}

bool isAmdaie(mlir::Operation* op) { return op->getName().getDialectNamespace() == "amdaie"; }

Parameter anyBuffer() { return {Parameter::Kind::Memref, {ElementType::I8, {}}, true}; }

/// A binding has the type of its subspans, if they agree and start where it does.
std::vector<Parameter> parametersOfBindings(llvm::ArrayRef<hal::InterfaceBindingSubspanOp> subspans) {
  std::map<uint64_t, Parameter> bindings;
  for (hal::InterfaceBindingSubspanOp subspan : subspans) {
    const uint64_t binding = subspan.getBinding().getLimitedValue();
    if (binding >= kMaxBindings) {
      unsupported(subspan, fmt::format("binding {} is past the limit of {} bindings", binding, kMaxBindings));
    }
    Parameter parameter = describe(subspan.getType(), subspan);
    if (subspan.getByteOffset() && !mlir::isZeroInteger(subspan.getByteOffset())) parameter = anyBuffer();
    Parameter& known = bindings.try_emplace(binding, parameter).first->second;
    if (known.type != parameter.type) known = anyBuffer();
  }
  std::vector<Parameter> parameters(bindings.rbegin()->first + 1, anyBuffer());
  for (const auto& [binding, parameter] : bindings) parameters[binding] = parameter;
  return parameters;
}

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
  llvm::SmallVector<hal::InterfaceBindingSubspanOp> subspans;
  entry->walk([&](hal::InterfaceBindingSubspanOp subspan) { subspans.push_back(subspan); });
  if (!subspans.empty()) return parametersOfBindings(subspans);
  std::vector<Parameter> parameters;
  for (const mlir::Type type : entry->getRegion(0).getArgumentTypes())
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
