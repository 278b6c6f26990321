#pragma once

#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/engine/execution/async/flight.h"

namespace tilegauge::gpu {

/// Some of the 64 cells of one page.
struct Patch {
  static constexpr uint32_t kPageCells = 64;

  uint64_t page = 0;
  uint64_t cells = 0;
};

/// The latest flight for each cell of one array. A page lists its few flights with a mask each, so a tile is
/// checked a page at a time.
class FlightCells {
 public:
  struct Entry {
    /// That of a `cp.async` stands for all the lanes of its warp.
    Flight flight;
    uint64_t cells = 0;
  };

  explicit FlightCells(uint32_t cellBytes = kChunkBytes) : shift_(std::countr_zero(cellBytes)) {}

  uint32_t cellBytes() const { return 1U << shift_; }
  uint64_t pageBytes() const { return uint64_t{Patch::kPageCells} << shift_; }

  /// The cells that a range within one page touches.
  Patch patchOf(uint64_t offset, uint32_t bytes) const {
    const uint64_t first = offset >> shift_;
    const uint64_t count = ((offset + bytes - 1) >> shift_) - first + 1;
    return {first / Patch::kPageCells, ~uint64_t{0} >> (Patch::kPageCells - count)
                                                           << first % Patch::kPageCells};
  }

  std::span<const Entry> entriesOf(uint64_t page) const {
    if (page >= pages_.size()) return {};
    return {pages_[page].entries.data(), pages_[page].entries.size()};
  }

  /// The flight of one cell of an entry, with the very thread that issued it.
  Flight flightAt(uint64_t page, const Entry& entry, uint32_t cell) const;

  void set(Patch patch, const Flight& flight);
  /// Leaves the cells whose flights have the same time or a later one.
  void advance(Patch patch, const Flight& flight);
  void clear(Patch patch);
  /// For each cell of a page that has been set, which lane of a `cp.async` wrote it.
  std::span<uint8_t> lanesOf(uint64_t page) { return pages_[page].lanes; }

 private:
  struct Page {
    boost::container::small_vector<Entry, 2> entries;
    std::array<uint8_t, Patch::kPageCells> lanes = {};
  };

  uint32_t shift_;
  std::vector<Page> pages_;
};

/// The asynchronous accesses of one array.
struct FlightLog {
  explicit FlightLog(uint32_t cellBytes) : writes(cellBytes) {}

  FlightCells writes;
  /// Of shared memory: those of bulk copies, and then those of each warpgroup.
  std::vector<FlightCells> reads;
};

}  // namespace tilegauge::gpu
