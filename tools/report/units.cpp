#include "tools/report/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/base/text.h"
#include "tools/report/order.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

constexpr double kLeastStallShare = 0.005;

uint64_t usedBytes(const sim::MemoryMap& map) {
  uint64_t bytes = 0;
  for (const sim::Allocation& allocation : map.allocations) bytes += allocation.bytes;
  return bytes;
}

double fullness(const sim::MemoryMap& map) { return shareOf(usedBytes(map), map.capacity); }

Row headingOf(const sim::MemoryMap& map) {
  return {map.tile, percent(fullness(map)),
          fmt::format("{} of {} B", grouped(usedBytes(map)), grouped(map.capacity))};
}

Row rowOf(const sim::UnitProfile& unit, sim::Cycle cycles, size_t mostStalls) {
  std::vector<sim::Stall> stalls = unit.stalls;
  putLargestFirst(stalls, [](const sim::Stall& stall) { return stall.cycles; });
  std::vector<std::string> reasons;
  for (const sim::Stall& stall : stalls) {
    const double share = shareOf(stall.cycles, cycles);
    if (reasons.size() < mostStalls && share >= kLeastStallShare)
      reasons.push_back(fmt::format("{} {}", percent(share), stall.reason));
  }
  return {unit.name, percent(shareOf(unit.busy, cycles)) + " busy", fmt::to_string(fmt::join(reasons, ", "))};
}

}  // namespace

std::vector<std::string> unitLines(const sim::CallOutcome& call, size_t most) {
  std::map<std::string, std::vector<const sim::UnitProfile*>> kinds;
  for (const sim::UnitProfile& unit : call.units) kinds[unit.kind].push_back(&unit);
  std::vector<Row> rows;
  size_t hidden = 0;
  for (auto& [kind, units] : kinds) {
    if (units.size() > most) {
      putLargestFirst(units, [](const sim::UnitProfile* unit) { return unit->busy; });
      hidden += units.size() - most;
      units.resize(most);
    }
    for (const sim::UnitProfile* unit : units) rows.push_back(rowOf(*unit, call.profile.cycles, most));
  }
  std::vector<std::string> lines = tabulate(rows, "lrl");
  if (hidden != 0) lines.push_back(fmt::format("and {} no busier; --details shows all", hidden));
  return lines;
}

std::vector<std::string> fullestTileLines(const sim::CallOutcome& call, size_t most) {
  std::vector<sim::MemoryMap> maps = call.memory;
  std::erase_if(maps, [](const sim::MemoryMap& map) { return map.allocations.empty(); });
  putLargestFirst(maps, fullness);
  maps.resize(std::min(maps.size(), most));
  std::vector<Row> rows;
  for (const sim::MemoryMap& map : maps) {
    const auto largest = std::ranges::max_element(map.allocations, {}, &sim::Allocation::bytes);
    rows.push_back(headingOf(map));
    rows.back().push_back(
        fmt::format("{}, the largest {}", counted(map.allocations.size(), "part"), largest->name));
  }
  return tabulate(rows, "lrrl");
}

std::vector<std::string> memoryMapLines(const sim::CallOutcome& call) {
  std::vector<std::string> lines;
  for (const sim::MemoryMap& map : call.memory) {
    lines.push_back(tabulate({headingOf(map)}, "lll").at(0));
    std::vector<Row> rows;
    rows.reserve(map.allocations.size());
    for (const sim::Allocation& part : map.allocations) {
      rows.push_back({fmt::format("  {:#07x}", part.address), grouped(part.bytes) + " B", part.name,
                      toString(part.location)});
    }
    std::ranges::move(tabulate(rows, "lrll"), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace tilegauge::report
