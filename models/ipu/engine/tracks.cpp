#include "models/ipu/engine/tracks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/text.h"
#include "isa/ipu/wording.h"

namespace tilegauge::ipu {
namespace {

constexpr size_t kMostGroups = 16;

}  // namespace

Tracks::Tracks(sim::Timeline* timeline, const Schedule& schedule, const Tiles& tiles)
    : timeline_(timeline), schedule_(schedule), tiles_(tiles) {
  if (timeline == nullptr) return;
  timeline->beginCall(schedule.graph.name);
  const std::span<const Tile> inUse = schedule.tiles;
  const size_t size = timeline->hasChosenTiles() ? 1 : (inUse.size() + kMostGroups - 1) / kMostGroups;
  for (size_t first = 0; first < inUse.size(); first += size)
    open(inUse.subspan(first, std::min(size, inUse.size() - first)));
}

void Tracks::open(std::span<const Tile> tiles) {
  const std::string group = tiles.size() == 1 ? fmt::format("tile {}", tiles.front())
                                              : fmt::format("tiles {}-{}", tiles.front(), tiles.back());
  const sim::TilePlace place = {static_cast<uint32_t>(tiles.front())};
  if (const auto track = timeline_->open({group, "steps", place})) groups_.push_back({*track, tiles});
}

void Tracks::draw(std::string_view name, bool isStall, const Location* location) {
  for (Group& group : groups_) {
    const Cycle begin = group.reached;
    for (const Tile tile : group.tiles) group.reached = std::max(group.reached, tiles_.timeOf(tile));
    const uint64_t bytes = std::exchange(group.bytes, 0);
    if (begin < group.reached)
      timeline_->add(group.track, {name, begin, group.reached, isStall, location, bytes});
  }
}

void Tracks::drawComputeSet(uint32_t number) {
  if (groups_.empty()) return;
  const Step& step = *schedule_.steps[number].step;
  const auto [name, isNew] = namesOfSets_.try_emplace(number);
  if (isNew) name->second = "compute: " + describe(schedule_.graph, std::get<ComputeSet>(step.action));
  draw(name->second, false, &step.location);
}

void Tracks::drawMoves(std::string_view name, const ScheduledStep& step, uint64_t Traffic::OfTile::* bytes) {
  auto group = groups_.begin();
  for (const Traffic::OfTile& each : step.traffic.tiles) {
    while (group != groups_.end() && group->tiles.back() < each.tile) ++group;
    if (group == groups_.end()) break;
    if (group->tiles.front() <= each.tile) group->bytes += each.*bytes;
  }
  draw(name, false, &step.step->location);
}

void Tracks::drawTrips(uint64_t trips, const Location& location) {
  if (!groups_.empty()) draw("repeat: " + counted(trips, "more trip") + " like the last", false, &location);
}

void Tracks::close() {
  if (timeline_ == nullptr) return;
  draw("idle", true, nullptr);
  timeline_->endCall(tiles_.latest());
}

}  // namespace tilegauge::ipu
