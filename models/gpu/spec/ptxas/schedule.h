#pragma once

#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// Straight-line machine instructions, and the registers that are live after them, in rising order.
struct Block {
  Nodes& nodes;
  const std::vector<Reg>& liveOut;
};

/// The most 32-bit registers that are live at once.
uint32_t peakPressure(const Body& body, Block block);

/// Moves each shared load down to its first use, the order that needs the fewest registers.
void sinkSharedLoads(const Spec& spec, Nodes& nodes);

/// Moves instructions up to hide latencies, as far as `registers` allow.
void schedule(const Spec& spec, const Body& body, Block block, uint32_t registers);

}  // namespace tilegauge::gpu::ptxas
