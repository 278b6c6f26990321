#include "compiler-bridge/aie/amdaie/bindings.h"

#include <fmt/format.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler-bridge/dialects/amdaie/ops.h"
#include "compiler-bridge/dialects/hal/ops.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/pattern/rewrite.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

constexpr uint64_t kMostBindings = 1 << 16;

}  // namespace

SmallVector<Type> argumentTypesOf(mlir::func::FuncOp function) {
  SmallVector<hal::InterfaceBindingSubspanOp> subspans;
  function.walk([&](hal::InterfaceBindingSubspanOp op) { subspans.push_back(op); });
  if (subspans.empty()) return llvm::to_vector(function.getArgumentTypes());
  const auto anySize = [](Type element) {
    return mlir::MemRefType::get(mlir::ShapedType::kDynamic, element);
  };
  SmallVector<Type> types;
  for (hal::InterfaceBindingSubspanOp op : subspans) {
    const uint64_t number = op.getBinding().getZExtValue();
    auto type = dyn_cast<mlir::MemRefType>(op.getType());
    if (number >= kMostBindings || !type || !type.getElementType().isIntOrIndexOrFloat()) {
      unsupported(
          op, fmt::format("a binding must be a memref of scalars, with a number below {}", kMostBindings));
    }
    if (number >= types.size()) types.resize(number + 1);
    const Type whole = mlir::MemRefType::get(type.getShape(), type.getElementType());
    const bool isWhole = !op.getByteOffset() || mlir::isZeroInteger(op.getByteOffset());
    Type& known = types[number];
    if (isWhole && (!known || known == whole)) {
      known = whole;
    } else {
      known = anySize(mlir::getElementTypeOrSelf(known ? known : whole));
    }
  }
  llvm::replace(types, Type(), Type(anySize(mlir::IntegerType::get(function.getContext(), 8))));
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
