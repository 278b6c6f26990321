#include "models/aie/spec/memory_map.h"

#include <algorithm>
#include <tuple>

namespace tilegauge::aie {

std::map<TileId, std::vector<Placement>> memoryMapOf(const Design& design) {
  std::map<TileId, std::vector<Placement>> tiles;
  for (const Core& core : design.cores) {
    if (core.stackBytes > 0) tiles[core.tile].push_back({"the stack", 0, core.stackBytes, core.location});
  }
  for (const TileBuffer& buffer : design.buffers) {
    if (!buffer.address) continue;
    tiles[buffer.tile].push_back(
        {buffer.name, *buffer.address, static_cast<int64_t>(buffer.type.bytes()), buffer.location});
  }
  for (auto& [tile, placements] : tiles) {
    std::ranges::sort(placements, {},
                      [](const Placement& p) { return std::tie(p.address, p.bytes, p.name); });
  }
  return tiles;
}

}  // namespace tilegauge::aie
