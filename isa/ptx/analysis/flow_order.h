#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// A segment's place in an order in which every edge goes forward, except those to a loop's header, and in
/// which a loop's segments are contiguous. Lanes that have parted meet again if those of lowest rank run
/// first.
struct FlowPlace {
  uint32_t rank = 0;
  /// For a loop's header, a rank of its own just after the loop's last segment; otherwise 0.
  uint32_t latch = 0;

  bool isHeader() const { return latch != 0; }
  bool loopHolds(const FlowPlace& other) const { return other.rank >= rank && other.rank < latch; }
};

/// One place for each segment of the kernel. Ranks are distinct across its routines.
std::vector<FlowPlace> orderFlow(const Kernel& kernel);

}  // namespace tilegauge::ptx
