#include "compiler-bridge/tensor/contraction.h"

#include <llvm/ADT/SmallBitVector.h>

namespace tilegauge::compiler {
namespace {

/// For each value of a payload, the loops that it varies with. One more bit stands for the output.
using Dependences = llvm::DenseMap<Value, llvm::SmallBitVector>;

Dependences dependencesOf(linalg::LinalgOp op, const LoopNest& nest) {
  const size_t loops = nest.extents.size();
  Dependences all;
  for (mlir::OpOperand* operand : op.getOpOperandsMatchingBBargs()) {
    llvm::SmallBitVector varies(loops + 1);
    for (size_t loop = 0; loop < loops; ++loop) {
      varies[loop] = nest.extents[loop] > 1 && op.getMatchingIndexingMap(operand).isFunctionOfDim(loop);
    }
    varies[loops] = op.isDpsInit(operand);
    all[op.getMatchingBlockArgument(operand)] = varies;
  }
  for (Operation& inner : *op.getBlock()) {
    llvm::SmallBitVector varies(loops + 1);
    for (const Value source : sourcesOf(&inner)) varies |= all.lookup(source);
    inner.walk([&](linalg::IndexOp index) { varies[index.getDim()] = nest.extents[index.getDim()] > 1; });
    for (const Value result : inner.getResults()) all[result] = varies;
  }
  return all;
}

/// The varying values that flow into the part of the payload that varies with every loop of the output, and
/// do not themselves.
std::optional<Values> operandsOfCore(linalg::LinalgOp op, const LoopNest& nest, const Dependences& all) {
  const auto isCore = [&](Value value) {
    const llvm::SmallBitVector varies = all.lookup(value);
    return varies.any() && llvm::all_of(nest.kept.loops(), [&](unsigned loop) { return varies[loop]; });
  };
  llvm::SetVector<Value> operands;
  for (Operation& inner : *op.getBlock()) {
    if (inner.getNumResults() > 0 && !isCore(inner.getResult(0))) continue;
    if (inner.getNumRegions() > 0) return std::nullopt;
    for (const Value source : inner.getOperands()) {
      if (!isCore(source)) {
        if (all.lookup(source).any()) operands.insert(source);
      } else if (isa<mlir::BlockArgument>(source) && source != op.getRegionOutputArgs().front()) {
        return std::nullopt;
      }
    }
  }
  return Values(operands.getArrayRef());
}

}  // namespace

std::optional<Contraction> matchContraction(linalg::LinalgOp op) {
  const LoopNest nest(op);
  if (op.getNumDpsInits() != 1 || !nest.isRegular || nest.reduced.size() < 2 || nest.kept.size() < 2) {
    return std::nullopt;
  }
  const Dependences all = dependencesOf(op, nest);
  std::optional<Values> operands = operandsOfCore(op, nest, all);
  if (!operands || operands->size() != 2) return std::nullopt;

  Contraction found{op, {}, {{{{}, operands->front()}, {{}, operands->back()}}}, nest.reduced};
  size_t innermostSide = 1;
  for (const auto [loop, extent] : llvm::zip_equal(nest.kept.loops(), nest.kept.extents())) {
    const bool right = all.lookup(operands->back())[loop];
    if (all.lookup(operands->front())[loop] == right) {
      found.batch.add(loop, extent);
    } else {
      innermostSide = right ? 1 : 0;
      found.sides[innermostSide].loops.add(loop, extent);
    }
  }
  if (innermostSide == 0) std::swap(found.sides[0], found.sides[1]);
  return found;
}

}  // namespace tilegauge::compiler
