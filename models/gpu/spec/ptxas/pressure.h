#pragma once

#include <algorithm>
#include <vector>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {

/// Straight-line machine instructions, and the registers that are live after them, in rising order.
struct Block {
  Nodes& nodes;
  const std::vector<Reg>& liveOut;
};

/// A value that is live after nodes [first, end) of its block.
struct LiveRange {
  uint32_t first = 0;
  uint32_t end = 0;
  int32_t words = 0;
  bool isLiveIn = false;
  bool isLiveOut = false;
  /// In rising order.
  std::vector<uint32_t> readers;
};

struct Pressure {
  std::vector<LiveRange> ranges;
  /// The 32-bit registers that are live after each node.
  std::vector<int32_t> after;

  uint32_t peak() const { return std::ranges::max(after); }
};

Pressure findPressure(const Body& body, Block block);

}  // namespace tilegauge::gpu::ptxas
