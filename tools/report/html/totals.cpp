#include "tools/report/html/totals.h"

#include <algorithm>
#include <map>

#include "tools/report/order.h"
#include "tools/report/report.h"
#include "tools/report/table.h"

namespace tilegauge::report::html {
namespace {

std::vector<sim::MemoryMap> fullestOf(const std::vector<sim::CallOutcome>& calls) {
  std::vector<const sim::MemoryMap*> maps;
  for (const sim::CallOutcome& call : calls) {
    for (const sim::MemoryMap& map : call.memory) {
      if (!map.allocations.empty()) maps.push_back(&map);
    }
  }
  putLargestFirst(maps, [](const sim::MemoryMap* map) { return shareOf(bytesIn(*map), map->capacity); });
  std::vector<sim::MemoryMap> fullest;
  for (const sim::MemoryMap* map : maps) {
    if (std::ranges::count(fullest, map->capacity, &sim::MemoryMap::capacity) == 0) fullest.push_back(*map);
  }
  return fullest;
}

}  // namespace

uint64_t bytesIn(const sim::MemoryMap& map) {
  uint64_t bytes = 0;
  for (const sim::Allocation& allocation : map.allocations) bytes += allocation.bytes;
  return bytes;
}

Totals totalsOf(const std::vector<sim::CallOutcome>& calls) {
  std::map<sim::TilePlace, Totals::Tile> tiles;
  for (const sim::CallOutcome& call : calls) {
    for (const sim::TileLoad& load : call.tiles) {
      const auto [known, isNew] = tiles.try_emplace(load.place, Totals::Tile{load});
      Totals::Tile& tile = known->second;
      tile.cycles += call.profile.cycles;
      if (isNew) continue;
      tile.load.busy += load.busy;
      tile.load.bytes = std::max(tile.load.bytes, load.bytes);
      tile.load.capacity = std::max(tile.load.capacity, load.capacity);
    }
  }
  Totals totals = {.profile = sumOf(calls), .fullest = fullestOf(calls)};
  for (auto& [place, tile] : tiles) totals.tiles.push_back(std::move(tile));
  return totals;
}

}  // namespace tilegauge::report::html
