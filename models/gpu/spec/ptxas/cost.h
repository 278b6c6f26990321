#pragma once

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

struct Cost {
  Op::Kind kind = Op::Kind::Fixed;
  Pipe pipe = Pipe::None;
  uint32_t busy = 0;
  /// Of a memory instruction, what the assembler plans for.
  uint32_t latency = 1;
};

Cost costOf(const Spec& spec, const Node& node);

/// Gives each add and move to the integer pipe that has less to do in this block.
void balancePipes(const Spec& spec, Nodes& nodes);

}  // namespace tilegauge::gpu::ptxas
