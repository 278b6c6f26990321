#include "compiler-bridge/tensor/loop_nest.h"

#include <mlir/Transforms/RegionUtils.h>

namespace tilegauge::compiler {
namespace {

/// The loops of several trips that index an output directly. Returns whether nothing else does.
bool indexingLoops(mlir::AffineMap map, ArrayRef<int64_t> shape, ArrayRef<int64_t> extents,
                   SmallVector<unsigned>& loops) {
  bool plain = true;
  for (const auto [expression, size] : llvm::zip_equal(map.getResults(), shape)) {
    auto dimension = dyn_cast<mlir::AffineDimExpr>(expression);
    if (!dimension || llvm::is_contained(loops, dimension.getPosition())) {
      plain = plain && size == 1 && expression == 0;
    } else if (extents[dimension.getPosition()] != 1) {
      loops.push_back(dimension.getPosition());
    }
  }
  return plain;
}

}  // namespace

void LoopGroup::add(unsigned loop, int64_t extent) {
  loops_.push_back(loop);
  extents_.push_back(extent);
}

void LoopGroup::place(const Index& position, Indices& point) const {
  const Indices coordinates = delinearize(position, extents_);
  for (const auto& [loop, coordinate] : llvm::zip_equal(loops_, coordinates)) point[loop] = coordinate;
}

Index LoopGroup::positionOf(const Indices& point) const {
  return linearize(llvm::map_to_vector(loops_, [&](unsigned loop) { return point[loop]; }), extents_);
}

void placeResult(mlir::AffineMap map, ArrayRef<Index> coordinates, Indices& point) {
  for (const auto& [expression, coordinate] : llvm::zip_equal(map.getResults(), coordinates)) {
    if (auto loop = dyn_cast<mlir::AffineDimExpr>(expression)) point[loop.getPosition()] = coordinate;
  }
}

LoopNest::LoopNest(linalg::LinalgOp op) : extents(op.getStaticLoopRanges()) {
  SmallVector<SmallVector<unsigned>> outputs;
  for (mlir::OpOperand& init : op.getDpsInitsMutable()) {
    isRegular &=
        indexingLoops(op.getMatchingIndexingMap(&init), shapeOf(init.get()), extents, outputs.emplace_back());
  }
  if (outputs.empty()) outputs.emplace_back();
  for (const unsigned loop : outputs.front()) {
    if (llvm::all_of(outputs, [&](const auto& loops) { return llvm::is_contained(loops, loop); })) {
      kept.add(loop, extents[loop]);
    }
  }
  for (const auto [loop, extent] : llvm::enumerate(extents)) {
    if (extent != 1 && !kept.contains(loop)) reduced.add(loop, extent);
  }
  isRegular &= llvm::all_of(outputs, [&](const auto& loops) { return loops.size() == kept.loops().size(); });
  isInOrder = isRegular && llvm::all_equal(outputs);
  for (const mlir::AffineMap map : op.getIndexingMapsArray()) {
    hasWindow |= llvm::any_of(map.getResults(), llvm::IsaPred<mlir::AffineBinaryOpExpr>);
  }
}

bool readsOperand(linalg::LinalgOp op, mlir::OpOperand& operand) {
  if (op.payloadUsesValueFromOperand(&operand)) return true;
  if (!op.isDpsInit(&operand)) return false;
  const LoopNest nest(op);
  return !nest.isRegular || nest.reduced.size() == 0;
}

Values sourcesOf(Operation* op) {
  if (isReshape(op)) return {op->getOperand(0)};
  llvm::SetVector<Value> sources;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    if (!structured || readsOperand(structured, operand)) sources.insert(operand.get());
  }
  mlir::getUsedValuesDefinedAbove(op->getRegions(), sources);
  return Values(sources.getArrayRef());
}

}  // namespace tilegauge::compiler
