#pragma once

#include "models/gpu/spec/ptxas/pressure.h"

namespace tilegauge::gpu::ptxas {

/// Puts shared loads next to their uses, so that few registers are needed. Returns how many are.
uint32_t compact(const Spec& spec, const Body& body, Block block);

/// Moves instructions up to hide latencies, as far as `registers` allow.
void schedule(const Spec& spec, const Body& body, Block block, uint32_t registers);

}  // namespace tilegauge::gpu::ptxas
