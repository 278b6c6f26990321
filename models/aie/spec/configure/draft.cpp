#include "models/aie/spec/configure/draft.h"

#include <fmt/format.h>

#include <algorithm>

namespace tilegauge::aie {

Location noted(Location location, std::string note) {
  location.note = std::move(note);
  return location;
}

Draft::Draft(const Spec& machine, Design written)
    : spec(machine), result{.design = std::move(written)}, design(result.design) {
  result.verdict = design.verdict;
}

void Draft::report(std::string_view rule, std::string message, std::vector<Location> locations,
                   Severity severity) {
  const Location first = locations.front();
  if (!reported_.emplace(rule, severity, first.file, first.line, first.column).second) return;
  const auto repeatsFirst = [&](const Location& other) {
    return other.note.empty() && other.line == first.line && other.file == first.file;
  };
  locations.erase(std::remove_if(locations.begin() + 1, locations.end(), repeatsFirst), locations.end());
  result.verdict.findings.push_back({std::string(rule), severity, std::move(message), std::move(locations)});
}

bool Draft::hasTile(TileId tile, const Location& location) {
  if (spec.contains(tile)) return true;
  report(kResourceRule,
         fmt::format("tile {} does not exist: {} has columns 0 to {} and rows 0 to {}", toString(tile),
                     spec.name, spec.columns - 1, spec.memoryRows + spec.coreRows),
         {location});
  return false;
}

bool Draft::hasDma(TileId tile, const Location& location) {
  if (!hasTile(tile, location)) return false;
  if (spec.hasDma(tile)) return true;
  report(kResourceRule,
         fmt::format("{} has no DMA: on {} the shims of columns {} have one", nameOf(tile), spec.name,
                     fmt::join(spec.shimColumns, ", ")),
         {location});
  return false;
}

bool Draft::hasChannel(const ChannelId& channel, const Location& location) {
  if (!hasDma(channel.tile, location)) return false;
  const int32_t channels = specOf(channel.tile).channels;
  if (channel.index >= 0 && channel.index < channels) return true;
  report(kResourceRule,
         fmt::format("{} does not exist: a {} has channels 0 to {} in each direction", toString(channel),
                     aie::nameOf(spec.kindOf(channel.tile)), channels - 1),
         {location});
  return false;
}

std::string Draft::nameOf(TileId tile) const {
  return fmt::format("{} {}", aie::nameOf(spec.kindOf(tile)), toString(tile));
}

size_t Draft::lockAt(TileId tile, int64_t id, const Location& location) {
  const auto [found, isNew] = lockOfId.try_emplace({tile, id}, design.locks.size());
  if (isNew)
    design.locks.push_back({fmt::format("lock {} of tile {}", id, toString(tile)), tile, id, 0, location});
  return found->second;
}

}  // namespace tilegauge::aie
