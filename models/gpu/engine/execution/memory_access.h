#pragma once

#include "models/gpu/engine/execution/warp.h"
#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

/// Executes a load, store or atomic with all checks, and describes it for timing in `access` and `lines`.
void accessMemory(const Issue& issue, Access& access, std::vector<LineAccess>& lines);

}  // namespace tilegauge::gpu
