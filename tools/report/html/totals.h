#pragma once

#include <vector>

#include "sim/outcome.h"

namespace tilegauge::report::html {

/// What all the calls of a run add up to.
struct Totals {
  struct Tile {
    /// The sum of `busy`, and the peak of `bytes`.
    sim::TileLoad load;
    /// Of the calls that timed it.
    sim::Cycle cycles = 0;
  };

  sim::Profile profile;
  /// In the order of their places.
  std::vector<Tile> tiles;
  /// For each size of memory, the tile that is fullest in any call.
  std::vector<sim::MemoryMap> fullest;
};

Totals totalsOf(const std::vector<sim::CallOutcome>& calls);

uint64_t bytesIn(const sim::MemoryMap& map);

}  // namespace tilegauge::report::html
