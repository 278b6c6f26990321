#include <fmt/format.h>

#include "compiler-bridge/core/lowering.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler::cores {
namespace {

using mlir::func::CallOp;
using mlir::func::FuncOp;

constexpr uint64_t kMaxFixedCycles = uint64_t{1} << 40;

core::ExternalParameter parameterOf(Lowering& l, mlir::Type type) {
  const auto memref = dyn_cast<mlir::MemRefType>(type);
  if (!memref && isa<mlir::ShapedType>(type)) {
    l.refuse(
        fmt::format("a function without a body takes scalars and ranked memrefs, not {}", printed(type)));
  }
  core::ExternalParameter parameter{static_cast<bool>(memref), {l.laneOf(type).element()}};
  if (mlir::getElementTypeOrSelf(type).isUnsignedInteger()) {
    const std::string name = fmt::format("u{}", 8 * bytesOf(parameter.type.element));
    parameter.type.element = *parseElementType(name);
  }
  for (const int64_t size : memref ? memref.getShape() : ArrayRef<int64_t>()) {
    parameter.type.shape.push_back(mlir::ShapedType::isDynamic(size) ? kDynamicSize : size);
  }
  return parameter;
}

void callExternal(Lowering& l, CallOp call, FuncOp declaration) {
  core::External external{declaration.getName().str(), {}, toLocation(declaration.getLoc())};
  std::vector<core::Call::Argument> arguments;
  for (const mlir::Value operand : call.getOperands()) {
    external.parameters.push_back(parameterOf(l, operand.getType()));
    const Bound bound = l.boundOf(operand);
    arguments.push_back(bound.view ? core::Call::Argument{bound.view->memory, bound.view->start}
                                   : core::Call::Argument{bound.value});
  }
  l.b.call(external, std::move(arguments));
  // No kernel that has values returns one. A run without values can still go on.
  for (const mlir::Value result : call.getResults()) {
    const core::Value layout = l.layoutOf(result.getType());
    const core::Value any = l.b.broadcast(l.b.constant(0, layout.type), layout.lanes);
    l.bind(result, l.b.pick(l.b.constant(-1), any, layout.lanes));
  }
}

std::optional<uint64_t> fixedCyclesOf(FuncOp function) {
  const mlir::Attribute attribute = function->getAttr(kCyclesAttribute);
  if (!attribute) return std::nullopt;
  const auto cycles = dyn_cast<mlir::IntegerAttr>(attribute);
  if (cycles && cycles.getValue().ule(kMaxFixedCycles)) return cycles.getValue().getZExtValue();
  throw InputError(toLocation(function.getLoc()),
                   fmt::format("{} is {}, where an integer from 0 to {} is needed", kCyclesAttribute.data(),
                               printed(attribute), kMaxFixedCycles));
}

void inlineCall(Lowering& l, CallOp call, FuncOp function) {
  if (llvm::is_contained(l.callers, function)) {
    l.refuse(
        fmt::format("@{} calls itself, and recursion in a core is not modelled", function.getName().str()));
  }
  const bool isSeparate = function->hasAttr(kLinkedAttribute);
  Bounds arguments = l.boundsOf(call.getOperands());
  for (const auto& [i, argument] : llvm::enumerate(arguments)) {
    if (isSeparate && argument.view) argument.view->mayAlias = !function.getArgAttr(i, "llvm.noalias");
  }
  if (isSeparate) l.b.enter();
  const auto cycles = fixedCyclesOf(function);
  if (cycles) l.b.spend(*cycles);
  const bool wasFree = cycles && l.b.setFree(true);
  l.callers.push_back(function);
  l.bind(function.getArguments(), arguments);
  l.bind(call.getResults(), lowerRegion(l, function.getBody(), function.getResultTypes()));
  l.callers.pop_back();
  if (cycles) l.b.setFree(wasFree);
}

}  // namespace

void lowerCall(Lowering& l, CallOp call) {
  auto callee = dyn_cast_or_null<FuncOp>(l.lookUp(call, call.getCalleeAttr()));
  if (!callee) l.refuse(fmt::format("@{} is not a func.func", call.getCallee().str()));
  if (!callee.isDeclaration()) return inlineCall(l, call, callee);
  callExternal(l, call, callee);
}

}  // namespace tilegauge::compiler::cores
