#include <fmt/format.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "compiler-bridge/core/lowering.h"
#include "compiler-bridge/frontend/diagnostics.h"

namespace tilegauge::compiler::cores {
namespace {

namespace memref = mlir::memref;
using core::Value;
using enum core::Operation;

constexpr uint64_t kMaxLocalBytes = uint64_t{1} << 26;

Value bytesOf(Lowering& l, Value elements, core::Type element) {
  return l.b.compute(Mul, elements, l.b.constant(element.bytes()));
}

SmallVector<Value> indicesOf(Lowering& l, ArrayRef<mlir::OpFoldResult> indices) {
  return llvm::map_to_vector(indices, [&](mlir::OpFoldResult index) { return l.indexOf(index); });
}

SmallVector<Value> sizesOf(Lowering& l, mlir::MemRefType type, mlir::ValueRange dynamic) {
  return indicesOf(l, mlir::getMixedValues(type.getShape(), dynamic, type.getContext()));
}

core::Local localOf(Lowering& l, std::string name, mlir::MemRefType type, ArrayRef<Value> sizes) {
  TensorType tensor{l.laneOf(type).element()};
  for (const Value size : sizes) {
    const auto known = l.b.constantOf(size);
    if (known.value_or(-1) < 0) l.refuse("a core's own memory needs a size that is known before it runs");
    tensor.shape.push_back(*known);
  }
  if (!type.getLayout().isIdentity())
    l.refuse("a core's own memory needs the identity layout, not " + printed(type));
  if (tensor.bytes() > kMaxLocalBytes) {
    l.refuse(fmt::format("{} has more than the {} bytes that a core's own memory may have", printed(type),
                         kMaxLocalBytes));
  }
  return {.name = std::move(name), .bytes = tensor.bytes(), .location = l.b.location()};
}

View allocate(Lowering& l, mlir::MemRefType type, mlir::ValueRange dynamic) {
  const SmallVector<Value> sizes = sizesOf(l, type, dynamic);
  core::Local local =
      localOf(l, fmt::format("the memref allocated on line {}", l.b.location().line), type, sizes);
  l.stackBytes += llvm::alignTo(local.bytes, 4);
  l.b.needStack(l.stackBytes);
  return l.viewAt(l.laneOf(type), l.b.addLocal(std::move(local)), l.b.constant(0), sizes);
}

View globalOf(Lowering& l, memref::GetGlobalOp op) {
  auto global = cast<memref::GlobalOp>(l.lookUp(op, op.getNameAttr()));
  const SmallVector<Value> sizes = sizesOf(l, op.getType(), {});
  const core::Type element = l.laneOf(op.getType());
  if (!l.globals.contains(global)) {
    core::Local local = localOf(l, "@" + op.getName().str(), op.getType(), sizes);
    local.isGlobal = true;
    local.location = toLocation(global.getLoc());
    std::vector<uint64_t> words;
    if (!global.isExternal() && !global.isUninitialized() && !appendBits(*global.getInitialValue(), words)) {
      l.refuse(local.name + " needs its elements written out");
    }
    for (const uint64_t& word : words) {
      llvm::append_range(local.initial, std::as_bytes(std::span(&word, 1)).first(element.bytes()));
    }
    l.globals[global] = l.b.addLocal(std::move(local));
  }
  return l.viewAt(element, l.globals[global], l.b.constant(0), sizes);
}

View subview(Lowering& l, memref::SubViewOp op) {
  const View source = l.viewOf(op.getSource());
  View view{source.element, source.memory, source.base, {}, {}, {}, true, source.mayAlias};
  const SmallVector<Value> offsets = indicesOf(l, op.getMixedOffsets());
  const SmallVector<Value> sizes = indicesOf(l, op.getMixedSizes());
  const SmallVector<Value> steps = indicesOf(l, op.getMixedStrides());
  const llvm::SmallBitVector dropped = op.getDroppedDims();
  view.start = source.start;
  for (size_t d = 0; d < offsets.size(); ++d) {
    view.start = l.b.compute(Add, view.start,
                             l.b.compute(Mul, offsets[d], bytesOf(l, source.strides[d], view.element)));
    if (dropped[d]) continue;
    view.sizes.push_back(sizes[d]);
    view.strides.push_back(l.b.compute(Mul, steps[d], source.strides[d]));
  }
  return view;
}

/// The same memory, from the same start, with other dimensions.
View reshaped(View view, SmallVector<Value> sizes, SmallVector<Value> strides) {
  view.sizes = std::move(sizes);
  view.strides = std::move(strides);
  view.isPart = true;
  return view;
}

View reinterpret(Lowering& l, memref::ReinterpretCastOp op) {
  View view = l.viewOf(op.getSource());
  view.start = l.b.compute(Add, view.base, bytesOf(l, l.indexOf(op.getMixedOffsets()[0]), view.element));
  return reshaped(std::move(view), indicesOf(l, op.getMixedSizes()), indicesOf(l, op.getMixedStrides()));
}

View viewOfBytes(Lowering& l, memref::ViewOp op) {
  const View source = l.viewOf(op.getSource());
  View view = l.viewAt(l.laneOf(op.getType()), source.memory,
                       l.b.compute(Add, source.start, l.valueOf(op.getByteShift())),
                       sizesOf(l, op.getType(), op.getSizes()));
  view.isPart = true;
  view.mayAlias = source.mayAlias;
  return view;
}

View expand(Lowering& l, memref::ExpandShapeOp op) {
  const View source = l.viewOf(op.getSrc());
  const SmallVector<Value> sizes = indicesOf(l, op.getMixedOutputShape());
  SmallVector<Value> strides(sizes.size(), l.b.constant(1));
  for (const auto& [d, group] : llvm::enumerate(op.getReassociationIndices())) {
    Value stride = source.strides[d];
    for (const int64_t part : llvm::reverse(group)) {
      strides[part] = stride;
      stride = l.b.compute(Mul, stride, sizes[part]);
    }
  }
  return reshaped(source, sizes, strides);
}

View collapse(Lowering& l, memref::CollapseShapeOp op) {
  const View source = l.viewOf(op.getSrc());
  SmallVector<Value> sizes;
  SmallVector<Value> strides;
  for (const auto& group : op.getReassociationIndices()) {
    sizes.push_back(l.b.constant(1));
    strides.push_back(source.strides[group.back()]);
    for (const int64_t part : group) {
      sizes.back() = l.b.compute(Mul, sizes.back(), source.sizes[part]);
      // The stride of a dimension of one element says nothing.
      if (l.b.constantOf(source.sizes[part]) != 1) strides.back() = source.strides[part];
    }
  }
  return reshaped(source, sizes, strides);
}

View transpose(Lowering& l, memref::TransposeOp op) {
  const View source = l.viewOf(op.getIn());
  View view = reshaped(source, {}, {});
  for (unsigned d = 0; d < source.sizes.size(); ++d) {
    view.sizes.push_back(source.sizes[op.getPermutation().getDimPosition(d)]);
    view.strides.push_back(source.strides[op.getPermutation().getDimPosition(d)]);
  }
  return view;
}

View reshape(Lowering& l, memref::ReshapeOp op) {
  const View source = l.viewOf(op.getSource());
  const auto type = dyn_cast<mlir::MemRefType>(op.getType());
  if (!type) l.refuse("a core cannot address " + printed(op.getType()));
  SmallVector<Value> sizes;
  for (const auto& [d, size] : llvm::enumerate(type.getShape())) {
    const auto loaded = [&] { return l.b.load(l.viewOf(op.getShape()).at(l.b.constant(d))); };
    sizes.push_back(type.isDynamicDim(d) ? l.b.convert(Resize, loaded(), core::kIndex) : l.b.constant(size));
  }
  return reshaped(source, sizes, l.viewAt(source.element, source.memory, source.base, sizes).strides);
}

View recast(Lowering& l, mlir::Operation* op) {
  View view = l.viewOf(op->getOperand(0));
  const auto type = dyn_cast<mlir::MemRefType>(op->getResult(0).getType());
  if (type && static_cast<size_t>(type.getRank()) != view.sizes.size()) {
    l.refuse(fmt::format("a memref of rank {} is cast to {}", view.sizes.size(), printed(type)));
  }
  return view;
}

std::optional<View> viewFrom(Lowering& l, mlir::Operation* op) {
  return llvm::TypeSwitch<mlir::Operation*, std::optional<View>>(op)
      .Case<memref::AllocOp, memref::AllocaOp>(
          [&](auto o) { return allocate(l, o.getType(), o.getDynamicSizes()); })
      .Case<memref::CastOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(
          [&](auto) { return recast(l, op); })
      .Case([&](memref::GetGlobalOp o) { return globalOf(l, o); })
      .Case([&](memref::SubViewOp o) { return subview(l, o); })
      .Case([&](memref::ReinterpretCastOp o) { return reinterpret(l, o); })
      .Case([&](memref::ViewOp o) { return viewOfBytes(l, o); })
      .Case([&](memref::ExpandShapeOp o) { return expand(l, o); })
      .Case([&](memref::CollapseShapeOp o) { return collapse(l, o); })
      .Case([&](memref::TransposeOp o) { return transpose(l, o); })
      .Case([&](memref::ReshapeOp o) { return reshape(l, o); })
      .Default(std::nullopt);
}

void extractMetadata(Lowering& l, memref::ExtractStridedMetadataOp op) {
  const View view = l.viewOf(op.getSource());
  View base = reshaped(view, {}, {});
  base.start = view.base;
  l.bind(op.getBaseBuffer(), std::move(base));
  const Value bytes = l.b.compute(Sub, view.start, view.base);
  l.bind(op.getOffset(), l.b.compute(ShrS, bytes, l.b.constant(llvm::Log2_32(view.element.bytes()))));
  for (const auto& [result, size] : llvm::zip(op.getSizes(), view.sizes)) l.bind(result, size);
  for (const auto& [result, stride] : llvm::zip(op.getStrides(), view.strides)) l.bind(result, stride);
}

void readModifyWrite(Lowering& l, memref::AtomicRMWOp op) {
  // A core is one thread, and has no atomics that another would respect.
  const bool isLowered = l.lowerRewritten(op, [&](mlir::PatternRewriter& rewriter, mlir::Operation* copy) {
    const mlir::Value old = memref::LoadOp::create(rewriter, op.getLoc(), op.getMemref(), op.getIndices());
    const mlir::Value next =
        op.getKind() == mlir::arith::AtomicRMWKind::assign
            ? op.getValue()
            : mlir::arith::getReductionOp(op.getKind(), rewriter, op.getLoc(), old, op.getValue());
    if (!next) return mlir::failure();
    memref::StoreOp::create(rewriter, op.getLoc(), next, op.getMemref(), op.getIndices());
    rewriter.replaceOp(copy, old);
    return mlir::success();
  });
  if (!isLowered) l.refuse("a core cannot execute this kind of 'memref.atomic_rmw'");
}

}  // namespace

bool lowerMemRef(Lowering& l, mlir::Operation* op) {
  if (auto view = viewFrom(l, op)) {
    l.bind(op->getResult(0), std::move(*view));
    return true;
  }
  const auto accessOf = [&](auto o) { return l.viewOf(o.getMemref()).at(l.valuesOf(o.getIndices())); };
  bool isKnown = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case([&](memref::LoadOp o) { l.bind(o, l.b.load(accessOf(o))); })
      .Case([&](memref::StoreOp o) { l.b.store(accessOf(o), l.valueOf(o.getValue())); })
      .Case([&](memref::AtomicRMWOp o) { readModifyWrite(l, o); })
      .Case([&](memref::DimOp o) {
        const View view = l.viewOf(o.getSource());
        if (view.sizes.empty()) l.refuse("a memref of rank 0 has no dimension");
        l.bind(o, l.b.pick(l.valueOf(o.getIndex()), l.b.concatenate(view.sizes)));
      })
      .Case([&](memref::RankOp o) { l.bind(o, l.b.constant(l.viewOf(o.getMemref()).sizes.size())); })
      .Case([&](memref::ExtractStridedMetadataOp o) { extractMetadata(l, o); })
      .Case([&](memref::DistinctObjectsOp o) {
        Bounds views = l.boundsOf(o.getOperands());
        for (Bound& bound : views) bound.view->mayAlias = false;
        l.bind(o.getResults(), views);
      })
      .Case<memref::DeallocOp, memref::PrefetchOp>([](auto) {})
      .Default([&](auto) { isKnown = false; });
  return isKnown;
}

}  // namespace tilegauge::compiler::cores
