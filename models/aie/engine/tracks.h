#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "models/aie/engine/fabric/unit.h"
#include "sim/track_writer.h"

namespace tilegauge::aie {

/// The tracks of one call: one for each unit that the timeline asks for.
class Tracks {
 public:
  Tracks(sim::Timeline& timeline, const std::string& entry);

  void add(Unit& unit, TileId tile, std::string name);
  void addController(Unit& controller);

  /// The call lasts at least that long.
  void flush(Cycle until);
  /// `wait` names the last cycles of the units that are not done.
  void close(Cycle end, std::string_view wait);

 private:
  void open(Unit& unit, const sim::Timeline::TrackName& name);

  sim::Timeline& timeline_;
  std::deque<std::pair<Unit*, sim::TrackWriter>> writers_;
};

}  // namespace tilegauge::aie
