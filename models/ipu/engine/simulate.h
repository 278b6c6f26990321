#pragma once

#include <span>

#include "isa/ipu/graph.h"
#include "models/ipu/spec/spec.h"
#include "sim/outcome.h"

namespace tilegauge::ipu {

/// All that can be known without values, the graphs' own verdicts included.
Verdict check(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers);

/// Applies the same rules, and runs the graphs one after the other if they pass. Host variables are
/// `buffers`. If they do not pass, the outcome has a call with no time for each that overflows a tile. Throws
/// Unsupported past a limit.
sim::Outcome simulate(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers,
                      const sim::Options& options);

}  // namespace tilegauge::ipu
