#include "compiler-bridge/aie/amdaie/bindings.h"

#include <fmt/format.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/dialects/hal/ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/transaction.h"
#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

constexpr uint64_t kMostBindings = 1024;

/// Subspans that start further in, or that disagree, leave the size open, or the element too.
Type joinBinding(Type known, hal::InterfaceBindingSubspanOp op, Type anyBuffer) {
  const auto type = dyn_cast<mlir::MemRefType>(op.getType());
  if (!type || !type.getElementType().isIntOrIndexOrFloat())
    unsupported(op, "a binding must be a memref of scalars");
  const Type whole = mlir::MemRefType::get(type.getShape(), type.getElementType());
  const bool isWhole = !op.getByteOffset() || mlir::isZeroInteger(op.getByteOffset());
  if (isWhole && (!known || known == whole)) return whole;
  if (known && (known == anyBuffer || mlir::getElementTypeOrSelf(known) != type.getElementType()))
    return anyBuffer;
  return mlir::MemRefType::get(mlir::ShapedType::kDynamic, type.getElementType());
}

size_t argumentsOfTransaction(amdaie::WorkgroupOp workgroup) {
  workgroup.getContext()->loadDialect<aie_ir::AieDialect>();
  mlir::OpBuilder b(workgroup.getContext());
  const mlir::OwningOpRef<aie_ir::DeviceOp> scratch = aie_ir::DeviceOp::create(b, workgroup.getLoc(), "");
  copyTransaction(workgroup, *scratch);
  return (*(*scratch).getOps<aie_ir::RuntimeSequenceOp>().begin()).getBody()->getNumArguments();
}

}  // namespace

void copyTransaction(amdaie::WorkgroupOp workgroup, aie_ir::DeviceOp device) {
  if (!workgroup.getNpuInstructions()) return;
  device->setAttr(workgroup.getNpuInstructionsAttrName(), workgroup.getNpuInstructionsAttr());
  decodeTransaction(device);
}

SmallVector<Type> argumentTypesOf(mlir::func::FuncOp function) {
  SmallVector<Operation*> ops;
  function.walk([&](Operation* op) {
    if (isa<hal::InterfaceBindingSubspanOp, amdaie::NpuAddressPatchOp, amdaie::WorkgroupOp>(op))
      ops.push_back(op);
  });
  SmallVector<Type> types;
  if (llvm::none_of(ops, llvm::IsaPred<hal::InterfaceBindingSubspanOp>))
    llvm::append_range(types, function.getArgumentTypes());
  const auto binding = [&](uint64_t number, Operation* op) -> Type& {
    if (number >= kMostBindings)
      unsupported(op, fmt::format("binding {} is past the limit of {} bindings", number, kMostBindings));
    if (number >= types.size()) types.resize(number + 1);
    return types[number];
  };
  const Type anyBuffer =
      mlir::UnrankedMemRefType::get(mlir::IntegerType::get(function.getContext(), 8), mlir::Attribute());
  for (Operation* op : ops) {
    if (auto subspan = dyn_cast<hal::InterfaceBindingSubspanOp>(op)) {
      Type& known = binding(subspan.getBinding().getLimitedValue(), op);
      known = joinBinding(known, subspan, anyBuffer);
    } else if (auto patch = dyn_cast<amdaie::NpuAddressPatchOp>(op)) {
      binding(patch.getArgIdx(), op);
    } else if (auto workgroup = cast<amdaie::WorkgroupOp>(op); workgroup.getNpuInstructions()) {
      types.resize(std::max(types.size(), argumentsOfTransaction(workgroup)));
    }
  }
  llvm::replace(types, Type(), anyBuffer);
  return types;
}

std::optional<HostMemory> hostMemoryOf(Value fifo) {
  auto fromMemref = fifo.getDefiningOp<amdaie::LogicalObjectFifoFromMemrefOp>();
  if (!fromMemref) return std::nullopt;
  Value memory = fromMemref.getMemref();
  while (llvm::isa_and_present<memref::AssumeAlignmentOp, memref::CastOp, memref::CollapseShapeOp,
                               memref::ExpandShapeOp, memref::MemorySpaceCastOp>(memory.getDefiningOp())) {
    memory = memory.getDefiningOp()->getOperand(0);
  }
  if (auto subspan = memory.getDefiningOp<hal::InterfaceBindingSubspanOp>()) {
    return HostMemory{subspan.getBinding().getZExtValue(), subspan.getByteOffset()};
  }
  auto argument = dyn_cast<mlir::BlockArgument>(memory);
  auto function = argument ? dyn_cast<mlir::func::FuncOp>(argument.getOwner()->getParentOp()) : nullptr;
  if (!function || !cast<mlir::MemRefType>(memory.getType()).getLayout().isIdentity()) return std::nullopt;
  return HostMemory{argument.getArgNumber()};
}

std::optional<pattern::Strided> rescale(const pattern::Strided& access, int64_t fromBytes, int64_t toBytes,
                                        int64_t shift) {
  pattern::Strided bytes{pattern::plus(pattern::times(access.offset, fromBytes), shift)};
  for (const auto& [size, stride] : access.dimensions) {
    bytes.dimensions.push_back({size, pattern::times(stride, fromBytes)});
  }
  bytes.dimensions.push_back({fromBytes, 1});
  if (fromBytes < toBytes) bytes = pattern::canonical(bytes);
  if (bytes.dimensions.empty()) return std::nullopt;
  const pattern::Dimension run = bytes.dimensions.back();
  if (bytes.offset % toBytes != 0 || run.stride != 1 || run.size % toBytes != 0) return std::nullopt;
  pattern::Strided elements{bytes.offset / toBytes};
  for (const auto& [size, stride] : llvm::drop_end(bytes.dimensions)) {
    if (size > 1 && stride % toBytes != 0) return std::nullopt;
    elements.dimensions.push_back({size, stride / toBytes});
  }
  elements.dimensions.push_back({run.size / toBytes, 1});
  return pattern::foldUnits(elements);
}

}  // namespace tilegauge::compiler
