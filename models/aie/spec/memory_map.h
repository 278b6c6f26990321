#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "isa/aie/design.h"

namespace tilegauge::aie {

/// A buffer, or a core's stack.
struct Placement {
  std::string name;
  int64_t address = 0;
  int64_t bytes = 0;
  Location location;
};

/// What lies in the memory of each tile that holds anything, by address. Buffers with no address are left
/// out.
std::map<TileId, std::vector<Placement>> memoryMapOf(const Design& design);

}  // namespace tilegauge::aie
