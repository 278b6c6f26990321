#pragma once

#include <span>

#include "isa/base/buffer.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"
#include "sim/outcome.h"

namespace tilegauge::aie {

/// Loads each configuration onto a fresh array and runs its sequence, one after the other, on the same host
/// buffers. All are complete. Without values, a host buffer need not be bound. If one has an error, nothing
/// runs, and the outcome has a call with only `tiles` for each that is out of memory.
sim::Outcome simulate(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options);

}  // namespace tilegauge::aie
