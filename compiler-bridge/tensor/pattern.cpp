#include "compiler-bridge/tensor/pattern.h"

#include "compiler-bridge/tensor/combiner.h"
#include "compiler-bridge/tensor/contraction.h"

namespace tilegauge::compiler {
namespace {

constexpr int64_t kSmallWindow = 32;

}  // namespace

Pattern patternOf(Operation* op, const FusionCosts& costs) {
  if (isControlFlow(op)) return Pattern::ControlFlow;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured) return Pattern::Pointwise;
  const LoopNest nest(structured);
  if (!nest.isRegular) return Pattern::Scatter;
  if (nest.reduced.size() <= 1 || nest.kept.size() == 0) return Pattern::Pointwise;
  if (const auto found = matchContraction(structured)) {
    const int64_t least =
        std::min({found->sides[0].loops.size(), found->sides[1].loops.size(), found->k.size()});
    if (least >= costs.leastContraction) return Pattern::Contraction;
  }
  if (nest.hasWindow && nest.reduced.size() <= kSmallWindow) return Pattern::Loop;
  return nest.isInOrder && Combiner::match(structured) ? Pattern::Reduction : Pattern::Loop;
}

}  // namespace tilegauge::compiler
