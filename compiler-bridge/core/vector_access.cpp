// The ops of the vector dialect that load and store.

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler-bridge/core/lanes.h"

namespace tilegauge::compiler::cores {
namespace {

namespace vector = mlir::vector;
using core::Value;
using enum core::Operation;

void addMask(Lowering& l, core::Access& access, Value mask) {
  if (!mask || l.b.constantOf(mask).value_or(0) != 0) return;
  access.mask = access.mask ? l.b.compute(And, access.mask, mask) : mask;
}

/// Each dimension of the vector moves the dimension of the memref that the map gives, or none.
core::Access accessOf(Lowering& l, mlir::Value memref, mlir::ValueRange indices, ArrayRef<int64_t> shape,
                      mlir::AffineMap map) {
  core::Access access = l.viewOf(memref).at(l.valuesOf(indices));
  for (const auto& [count, result] : llvm::zip(shape, map.getResults())) {
    access.axes.push_back({count, std::vector<int64_t>(indices.size())});
    if (const auto moved = dyn_cast<mlir::AffineDimExpr>(result))
      access.axes.back().moves[moved.getPosition()] = 1;
  }
  return access;
}

template <typename Op>
core::Access contiguous(Lowering& l, Op op, Value mask = {}) {
  const ArrayRef<int64_t> shape = op.getVectorType().getShape();
  const size_t rank = op.getIndices().size();
  if (shape.size() > rank) l.refuse("a core cannot access a vector that has more dimensions than its memref");
  core::Access access = accessOf(l, op.getBase(), op.getIndices(), shape,
                                 mlir::AffineMap::getMinorIdentityMap(rank, shape.size(), op.getContext()));
  // A vector that is longer than a row can only mean to run on into the next rows.
  const mlir::MemRefType type = op.getMemRefType();
  if (shape.size() == 1 && rank > 1 && type.hasStaticShape() && type.getLayout().isIdentity() &&
      shape[0] > type.getShape().back()) {
    View flat = l.viewOf(op.getBase());
    Value index = l.b.constant(0);
    for (const auto& [part, stride] : llvm::zip(l.valuesOf(op.getIndices()), flat.strides)) {
      index = l.b.compute(Add, index, l.b.compute(Mul, part, stride));
    }
    flat.sizes = {l.b.constant(type.getNumElements())};
    flat.strides = {l.b.constant(1)};
    flat.isPart = true;
    access = flat.at(index);
    access.axes.push_back({shape[0], {1}});
  }
  addMask(l, access, mask);
  return access;
}

core::Access transferred(Lowering& l, mlir::VectorTransferOpInterface op, Value outerMask) {
  const ArrayRef<int64_t> shape = op.getVectorType().getShape();
  const mlir::AffineMap map = op.getPermutationMap();
  core::Access access = accessOf(l, op.getBase(), op.getIndices(), shape, map);
  const View view = l.viewOf(op.getBase());
  // Pairs of a dimension of the memref and one of the vector. A mask has the order of the first.
  SmallVector<std::pair<unsigned, size_t>> moved;
  for (size_t v = 0; v < shape.size(); ++v) {
    const auto dimension = dyn_cast<mlir::AffineDimExpr>(map.getResult(v));
    if (!dimension) continue;
    const unsigned d = dimension.getPosition();
    moved.emplace_back(d, v);
    if (op.isDimInBounds(v)) continue;
    const Value room = l.b.compute(Sub, view.sizes[d], l.valueOf(op.getIndices()[d]));
    addMask(l, access, l.b.compute(LessS, indicesAlong(l, shape, v), room));
  }
  llvm::sort(moved);
  for (const Value mask : {outerMask, op.getMask() ? l.valueOf(op.getMask()) : Value{}}) {
    if (!mask) continue;
    addMask(l, access, rearranged(l, mask, shape, [&](Position at) {
              int64_t lane = 0;
              for (const auto& [d, v] : moved) lane = lane * shape[v] + at[v];
              return lane;
            }));
  }
  return access;
}

template <typename Op>
core::Access scattered(Lowering& l, Op op, mlir::ValueRange start, Value offsets, Value outerMask) {
  core::Access access = l.viewOf(op.getBase()).at(l.valuesOf(start));
  access.axes.push_back({offsets.lanes, std::vector<int64_t>(start.size())});
  access.offsets = offsets;
  addMask(l, access, l.valueOf(op.getMask()));
  addMask(l, access, outerMask);
  return access;
}

/// The lanes that the mask has lie next to each other in memory.
template <typename Op>
core::Access compressed(Lowering& l, Op op) {
  const Value counts = l.b.convert(ResizeU, l.valueOf(op.getMask()), core::kIndex);
  SmallVector<Value> offsets{l.b.constant(0)};
  for (uint32_t lane = 1; lane < counts.lanes; ++lane) {
    offsets.push_back(l.b.compute(Add, offsets.back(), counts.slice(lane - 1)));
  }
  return scattered(l, op, op.getIndices(), l.b.concatenate(offsets), {});
}

}  // namespace

bool lowerVectorAccess(Lowering& l, mlir::Operation* op, Value mask) {
  const auto load = [&](core::Access access, mlir::Value passThrough) {
    const Value others = access.mask ? l.valueOf(passThrough) : Value{};
    l.bind(op->getResult(0), l.b.load(std::move(access), others));
  };
  const auto store = [&](core::Access access, mlir::Value value) {
    l.b.store(std::move(access), l.valueOf(value));
  };
  bool isKnown = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case([&](vector::LoadOp o) { load(contiguous(l, o), {}); })
      .Case([&](vector::StoreOp o) { store(contiguous(l, o), o.getValueToStore()); })
      .Case([&](vector::MaskedLoadOp o) { load(contiguous(l, o, l.valueOf(o.getMask())), o.getPassThru()); })
      .Case([&](vector::MaskedStoreOp o) {
        store(contiguous(l, o, l.valueOf(o.getMask())), o.getValueToStore());
      })
      .Case([&](vector::TransferReadOp o) { load(transferred(l, o, mask), o.getPadding()); })
      .Case([&](vector::TransferWriteOp o) { store(transferred(l, o, mask), o.getValueToStore()); })
      .Case([&](vector::GatherOp o) {
        load(scattered(l, o, o.getOffsets(), l.valueOf(o.getIndices()), mask), o.getPassThru());
      })
      .Case([&](vector::ScatterOp o) {
        store(scattered(l, o, o.getOffsets(), l.valueOf(o.getIndices()), mask), o.getValueToStore());
      })
      .Case([&](vector::ExpandLoadOp o) { load(compressed(l, o), o.getPassThru()); })
      .Case([&](vector::CompressStoreOp o) { store(compressed(l, o), o.getValueToStore()); })
      .Default([&](auto) { isKnown = false; });
  return isKnown;
}

}  // namespace tilegauge::compiler::cores
