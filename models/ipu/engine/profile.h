#pragma once

#include "models/ipu/engine/sequencer.h"
#include "models/ipu/spec/load.h"
#include "sim/outcome.h"

namespace tilegauge::ipu {

/// Of a call that has run.
sim::CallOutcome profileOf(const LoadedGraph& loaded, const Sequencer& sequencer);

/// What a graph that has a schedule takes of the machine, whether or not it fits. It has no time.
sim::CallOutcome footprintOf(const LoadedGraph& loaded);

}  // namespace tilegauge::ipu
