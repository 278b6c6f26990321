#pragma once

#include <vector>

#include "isa/core/dataflow.h"

namespace tilegauge::core {

/// What a run without values does of a program.
struct Sketch {
  /// The values that are computed: those that decide a request, a branch, an address or a kept memory.
  std::vector<bool> values;
  /// The model's and then the locals.
  std::vector<bool> memories;
  /// The loops whose trips all take the same path, and of which the last one leaves all that is needed.
  std::vector<bool> uniformLoops;
  /// The blocks whose last instruction can change what is requested later.
  std::vector<bool> decidingBlocks;
};

/// `kept` says which of the model's memories are kept in any case.
Sketch sketchOf(const Program& program, const Dataflow& flow, const std::vector<bool>& kept);

}  // namespace tilegauge::core
