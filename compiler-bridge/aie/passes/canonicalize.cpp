#include "compiler-bridge/aie/passes/budget.h"
#include "compiler-bridge/aie/passes/rewrites.h"

namespace tilegauge::amdaie {
namespace {

using pattern::Symbolic;

Symbolic fold(const Symbolic& written, DoublyStridedOp op, const Budget& budget, const DmaOptions& options) {
  if (!options.isHardwareAware) return foldLinear(foldUnits(written), {});
  if (options.isExact) return budget.legalForm(written).value_or(written);
  Symbolic folded = foldLinear(foldUnits(written), budget.sizeLimit());
  // A task's repeat count is no wrap field, and stays in one piece.
  const bool repeats = !op.isCircular() && folded.front().stride.is(0);
  Symbolic split =
      splitOversized(Symbolic(folded.begin() + (repeats ? 1 : 0), folded.end()), budget.sizeLimit());
  if (repeats) split.insert(split.begin(), folded.front());
  return budget.exceedsDimensions(split.size()) ? folded : split;
}

bool canBeImplicit(const Symbolic& access, Fifo fifo, const DmaOptions& options) {
  if (access.size() != 1 || !access[0].offset.is(0) || !access[0].stride.is(1)) return false;
  if (!options.isExact) return true;
  const MemRefType object = fifo ? fifo.getType().getElementType() : nullptr;
  return object && object.hasStaticShape() && access[0].size.is(object.getNumElements());
}

}  // namespace

bool canonicalizeCopy(DoublyStridedOp op, const DmaOptions& options) {
  bool isChanged = false;
  for (const Side side : kSides) {
    const Symbolic written = symbolicOf(op.getAccess(side));
    if (written.empty()) continue;
    Symbolic folded = fold(written, op, Budget(op, side, options), options);
    if (options.foldsSingleDims && canBeImplicit(folded, op.getFifo(side), options)) folded.clear();
    if (folded == written) continue;
    op.setAccess(side, accessOf(op.getContext(), folded));
    isChanged = true;
  }
  return isChanged;
}

}  // namespace tilegauge::amdaie
