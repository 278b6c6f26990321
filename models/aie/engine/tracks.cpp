#include "models/aie/engine/tracks.h"

namespace tilegauge::aie {

Tracks::Tracks(sim::Timeline& timeline, const std::string& entry) : timeline_(timeline) {
  timeline.beginCall(entry);
}

void Tracks::add(Unit& unit, TileId tile, std::string name) {
  const sim::TilePlace place = {static_cast<uint32_t>(tile.column), static_cast<uint32_t>(tile.row)};
  open(unit, {"tile " + toString(tile), std::move(name), place});
}

void Tracks::addController(Unit& controller) { open(controller, {"controller", "sequence"}); }

void Tracks::open(Unit& unit, const sim::Timeline::TrackName& name) {
  if (const auto track = timeline_.open(name))
    unit.drawOn(writers_.emplace_back(&unit, sim::TrackWriter(timeline_, *track)).second);
}

void Tracks::flush(Cycle until) {
  for (auto& [unit, writer] : writers_) writer.flush(until);
}

void Tracks::close(Cycle end, std::string_view wait) {
  for (auto& [unit, writer] : writers_) {
    unit->drawRest(end, wait);
    writer.close(end);
  }
  timeline_.endCall(end);
}

}  // namespace tilegauge::aie
