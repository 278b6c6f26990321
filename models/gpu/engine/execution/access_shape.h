#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/ptx/lanes.h"

namespace tilegauge::gpu {

/// How the lanes of an access lie relative to the first of them.
struct AccessPattern {
  /// In bytes; 0 for a lane that does not take part.
  alignas(32) std::array<int32_t, ptx::kWarpSize> deltas;
  ptx::LaneMask lanes = 0;
  /// Of one lane's access.
  uint16_t bytes = 0;
  /// The first lane's offset within a cache line or, in shared memory, within a bank.
  uint16_t phase = 0;

  bool operator==(const AccessPattern& other) const {
    uint32_t differing = (lanes ^ other.lanes) | (bytes ^ other.bytes) | (phase ^ other.phase);
    for (size_t lane = 0; lane < deltas.size(); ++lane) differing |= deltas[lane] ^ other.deltas[lane];
    return differing == 0;
  }
};

/// All that follows from a pattern, wherever it is applied.
struct AccessShape : AccessPattern {
  struct Line {
    /// Relative to the first lane's.
    int32_t line = 0;
    uint32_t sectors = 0;
  };

  /// Neighbouring lanes, each right after the one before.
  struct Run {
    uint8_t first = 0;
    uint8_t count = 0;

    ptx::LaneMask lanes() const { return ptx::kAllLanes >> (ptx::kWarpSize - count) << first; }
  };

  static constexpr uint32_t kOctet = 8;
  static constexpr uint32_t kMostRuns = 8;

  /// None if there are too many to be worth taking one by one.
  std::span<const Run> runs() const { return {runArray.data(), runCount <= kMostRuns ? runCount : 0U}; }

  /// The bytes touched lie in [begin, end).
  int64_t begin = 0;
  int64_t end = 0;
  /// Whether the deltas are multiples of the size.
  bool isAligned = false;
  /// Whether every byte of [begin, end) is touched.
  bool isDense = false;
  /// Bit i says that lanes 8i to 8i + 7 have one address, or that they form a run.
  uint8_t uniformOctets = 0;
  uint8_t consecutiveOctets = 0;
  /// Whether it stays valid after the next look-up.
  bool isKept = false;
  uint8_t addresses = 0;
  /// The most lanes on one address.
  uint8_t collisions = 0;
  uint8_t passes = 0;
  /// Passes beyond the conflict-free number.
  uint8_t bankConflicts = 0;
  uint8_t sectors = 0;
  uint8_t lineCount = 0;
  uint8_t runCount = 0;
  std::array<Run, kMostRuns> runArray;
  std::array<Line, ptx::kWarpSize> lines;
};

AccessShape shapeOf(const AccessPattern& pattern);

/// An instruction nearly always repeats a pattern, so its coalescing and its conflicts are worked out once.
class ShapeCache {
 public:
  explicit ShapeCache(size_t sites) : sites_(sites) {}

  const AccessShape& find(uint32_t site, const AccessPattern& pattern) {
    const AccessShape* last = sites_[site].last;
    return last != nullptr && pattern == *last ? *last : search(site, pattern);
  }

 private:
  struct Site {
    const AccessShape* last = nullptr;
    uint32_t shapesKept = 0;
    /// In a row, since it could keep no more.
    uint32_t misses = 0;
  };

  const AccessShape& search(uint32_t site, const AccessPattern& pattern);

  std::vector<Site> sites_;
  std::deque<AccessShape> shapes_;
  std::unordered_map<uint32_t, const AccessShape*> byHash_;
  AccessShape scratch_{};
};

}  // namespace tilegauge::gpu
