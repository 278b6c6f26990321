#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/timeline.h"

namespace tilegauge::report {

/// Some SMs or tiles: a range of indices or columns and, in an array, perhaps one of rows.
struct TileRange {
  struct Span {
    uint32_t first = 0;
    uint32_t last = 0;
  };

  /// As the user wrote it.
  std::string text;
  Span indices;
  std::optional<Span> rows;

  bool holds(const sim::TilePlace& place) const;
};

/// Here they count from the start of the run.
using CycleRange = sim::Timeline::Cycles;

/// The part of a run that its timeline shows.
struct Selection {
  /// Empty for all.
  std::vector<TileRange> tiles;
  CycleRange cycles;
};

/// "0,4-7", and in an array "0:2,1-3:2-5" or "(0, 2)". Throws InputError.
std::vector<TileRange> parseTiles(std::string_view list);

/// "1000:5000", "1000:" or ":5000". Throws InputError.
CycleRange parseCycles(std::string_view range);

/// "tiles 0, 4-7 and cycles 1,000 to 5,000". Empty if it leaves nothing out.
std::string describe(const Selection& selection);

/// "3", or in an array "(0, 2)".
std::string nameOf(const sim::TilePlace& place);

}  // namespace tilegauge::report
