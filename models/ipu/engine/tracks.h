#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/ipu/engine/tiles.h"
#include "models/ipu/spec/schedule.h"
#include "sim/timeline.h"

namespace tilegauge::ipu {

/// The tracks of one call. A track shows one tile, or of a group of tiles the one that is furthest ahead.
/// Each `draw` names the cycles that the tiles were given since the last.
class Tracks {
 public:
  /// Without a timeline, it does nothing.
  Tracks(sim::Timeline* timeline, const Schedule& schedule, const Tiles& tiles);

  void drawComputeSet(uint32_t number);
  void drawMoves(std::string_view name, const ScheduledStep& step, uint64_t Traffic::OfTile::* bytes);
  /// Trips of a loop that were reckoned and not run, as they are like the last.
  void drawTrips(uint64_t trips, const Location& location);
  void drawSync(const Location& location) { draw("sync", true, &location); }
  void drawControl(const Location& location) { draw("control", false, &location); }
  /// Follows `Tiles::finish`.
  void close();

 private:
  struct Group {
    sim::Timeline::Track track = 0;
    std::span<const Tile> tiles;
    Cycle reached = 0;
    /// For its next slice of moves.
    uint64_t bytes = 0;
  };

  void open(std::span<const Tile> tiles);
  void draw(std::string_view name, bool isStall, const Location* location);

  sim::Timeline* timeline_;
  const Schedule& schedule_;
  const Tiles& tiles_;
  /// By tile.
  std::vector<Group> groups_;
  std::map<uint32_t, std::string> namesOfSets_;
};

}  // namespace tilegauge::ipu
