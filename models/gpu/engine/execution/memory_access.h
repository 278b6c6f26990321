#pragma once

#include "models/gpu/engine/execution/addressing.h"
#include "models/gpu/engine/execution/warp.h"
#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

/// Executes a load, store or atomic with all checks, and describes it for timing in `access` and `lines`.
void accessMemory(const Issue& issue, Access& access, std::vector<LineAccess>& lines);

/// The same for a step of the form Parameter, into all lanes of `result`. If it returns false, it has left
/// the step to `accessMemory`.
bool loadParameter(const Issue& issue, void* result, Access& access);

/// The parts of that which matrix and copy instructions share. Adds the target to the trace and the counters.
void recordTarget(const Issue& issue, const Target& target, Access& access, std::vector<LineAccess>& lines);
/// Tells a loop that is under observation what it has read.
void watchLanes(const Issue& issue, const Target& target, ptx::LaneMask lanes);
/// Tells all who watch the target that it has been written.
void announce(const Issue& issue, const Target& target, ptx::LaneMask altering);

}  // namespace tilegauge::gpu
