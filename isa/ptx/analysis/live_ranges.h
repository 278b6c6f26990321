#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "isa/ptx/analysis/flow_order.h"
#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// Instructions [first, last]. Outside them no lane needs the register's value.
struct LiveRange {
  uint32_t first = std::numeric_limits<uint32_t>::max();
  uint32_t last = 0;
  bool isRead = false;
  /// Whether its value may be needed at the top of a segment, or by a caller.
  bool entersSegment = false;

  bool isEmpty() const { return first > last; }
};

struct LiveRanges {
  /// By register.
  std::vector<LiveRange> ranges;
  /// The registers that are live on entry to each loop's header, by its segment.
  std::map<uint32_t, std::vector<uint32_t>> intoLoops;
};

LiveRanges findLiveRanges(const Kernel& kernel, const Routine& routine, const std::vector<FlowPlace>& flow);

/// Calls `visit` with the id of each register that the instruction reads, its guard included.
template <typename Visit>
void forEachRead(const Instruction& instruction, Visit visit) {
  if (instruction.guard) visit(instruction.guard.id);
  for (const Value& source : instruction.sources) {
    if (source.isRegister()) visit(source.id);
  }
}

template <typename Visit>
void forEachWritten(const Instruction& instruction, Visit visit) {
  for (const Value& result : instruction.results) {
    if (result.isRegister()) visit(result.id);
  }
}

}  // namespace tilegauge::ptx
