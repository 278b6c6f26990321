#pragma once

#include "isa/base/executable.h"
#include "models/gpu/spec/spec.h"
#include "sim/outcome.h"

namespace tilegauge::gpu {

/// Applies the machine's rules and, if they hold, runs the calls in order with all checks and timing.
/// Throws InputError if a call does not fit its kernel, and Unsupported for what is not modelled.
sim::Outcome simulate(const Spec& spec, const Executable& executable, const sim::Options& options);

}  // namespace tilegauge::gpu
