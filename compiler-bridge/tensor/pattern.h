#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// What a back end tells the shared passes about its machine. Work is counted in simple arithmetic ops.
struct FusionCosts {
  /// What storing an element and loading it again costs.
  double roundTrip = 32;
  /// What one more dispatch costs.
  double dispatch = 1e6;
  /// How often a tiled contraction uses each element that it loads.
  int64_t reuse = 64;
  /// A contraction with a smaller m, n or k is not worth tiling.
  int64_t leastContraction = 4;
  /// The longest row that may be swept several times in one dispatch.
  int64_t longestRow = 16384;
  /// Whether an op whose elements are loops may join an earlier op's dispatch.
  bool joinsLoops = true;
};

enum class Pattern {
  /// Each element follows from a few others.
  Pointwise,
  /// Each element is a loop of its own: a small window, or a reduction whose order matters.
  Loop,
  /// A reduction with a Combiner.
  Reduction,
  Contraction,
  /// Some elements are written several times or not at all: by a linalg op, or by an insertion in place.
  Scatter,
  /// `scf.for`, `scf.if` or `scf.while`, with all that is inside.
  ControlFlow,
};

Pattern patternOf(Operation* op, const FusionCosts& costs);

}  // namespace tilegauge::compiler
