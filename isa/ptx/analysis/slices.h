#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/analysis/flow_order.h"
#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::ptx {

/// The instructions whose values can decide an address or a branch.
struct PathSlice {
  std::vector<bool> instructions;
  /// Whether what global memory holds is among those values.
  bool readsGlobal = false;
};

/// `globalIsRead` says that another kernel's path depends on what this one stores.
PathSlice slicePath(const Kernel& kernel, bool globalIsRead);

/// Marks, by id, the registers that decide what a trip of the loop does: its branches, addresses and stores.
/// A counter that the loop only carries along is not among them.
std::vector<bool> sliceLoop(const Kernel& kernel, const std::vector<FlowPlace>& flow, uint32_t header);

/// Marks the plain loads that supply a compare-and-swap with its first guess. A stale guess only costs a
/// retry.
std::vector<bool> findGuesses(const Kernel& kernel);

}  // namespace tilegauge::ptx
