#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/ptx/kernel/kernel.h"

namespace tilegauge::gpu {

/// Where a block's shared variables lie. Each keeps the bank that it would have if they were packed, but
/// they are spread apart, so that an index past one array is out of bounds and not inside the next.
struct SharedLayout {
  struct Array {
    std::string name;
    uint32_t address = 0;
    uint32_t bytes = 0;
    /// Only the driver's own part starts with values.
    bool isZeroed = false;
  };

  SharedLayout(const ptx::Kernel& kernel, uint64_t dynamicBytes);

  /// The array that holds an address, or else the nearest. There must be one.
  size_t nearest(uint32_t address) const {
    size_t index = 0;
    while (index < boundaries.size() && static_cast<int32_t>(address) >= boundaries[index]) ++index;
    return index;
  }

  std::vector<Array> arrays;
  /// The middle of each gap.
  std::vector<int32_t> boundaries;
  std::unordered_map<const ptx::Variable*, uint32_t> addresses;
};

}  // namespace tilegauge::gpu
