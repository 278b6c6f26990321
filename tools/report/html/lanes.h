#pragma once

#include <string>
#include <vector>

#include "tools/report/html/sketch.h"

// Which tracks of a run make which rows of the page's timeline.
namespace tilegauge::report::html {

inline constexpr size_t kMostLanes = 256;

/// The sum of some tracks.
struct Lane {
  std::string group;
  /// Empty if it stands for all of its group.
  std::string name;
  size_t tracks = 0;
  Sketch::Bins bins;
};

/// One for each track or, where those are more than `kMostLanes`, for each group or several.
std::vector<Lane> lanesOf(const Sketch& sketch);

/// The units that compute or, if none does, that move data.
Lane overviewOf(const Sketch& sketch);

/// Its cycles by reason, the largest first.
std::vector<sim::Stall> reasonsOf(const Lane& lane, size_t firstBin = 0, size_t bins = Sketch::kBins);

}  // namespace tilegauge::report::html
