#pragma once

#include "isa/ptx/kernel/kernel.h"
#include "models/gpu/engine/execution/warp.h"

namespace tilegauge::gpu {

/// One lane's `vprintf`, `__assertfail`, `malloc` or `free`.
void callSystem(ptx::CallSite::Kind kind, const Issue& issue, uint32_t lane);

}  // namespace tilegauge::gpu
