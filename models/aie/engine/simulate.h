#pragma once

#include <span>

#include "isa/base/buffer.h"
#include "models/aie/spec/configuration.h"
#include "models/aie/spec/spec.h"
#include "sim/outcome.h"

namespace tilegauge::aie {

/// Loads each configuration onto a fresh array and runs its sequence, one after the other, on the same host
/// buffers. All are complete and have no error. Without values, a host buffer need not be bound.
sim::Outcome simulate(const Spec& spec, std::span<const Configuration> calls, const Buffers& buffers,
                      const sim::Options& options);

}  // namespace tilegauge::aie
