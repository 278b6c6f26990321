#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/analysis/live_ranges.h"
#include "models/gpu/engine/execution/code.h"

namespace tilegauge::gpu {

/// Renumbers a routine's registers by liveness: sets `registers` and `slots`. Returns the index after the
/// last temporary.
uint32_t assignSlots(const ptx::Kernel& kernel, const ptx::Routine& routine,
                     const std::vector<ptx::LiveRange>& ranges, CodeRoutine& out);

}  // namespace tilegauge::gpu
