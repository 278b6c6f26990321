#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/gpu/engine/execution/code.h"

// A loop whose trip changes neither its registers nor memory will repeat until something that it reads is
// written. Its lanes sleep until then, which lets others run and makes an endless wait a plain deadlock.
namespace tilegauge::gpu {

class Frame;
class Warp;
struct Path;
struct Region;

/// A value that a loop has read.
struct Watch {
  Region* region = nullptr;
  uint64_t offset = 0;
  uint32_t size = 0;
  uint32_t site = 0;
  /// The sleepers.
  ptx::LaneMask lanes = 0;
  std::array<std::byte, 32> value = {};

  bool stillHolds() const;
};

struct Spin {
  /// One trip of a loop under observation.
  struct Probe {
    uint32_t header = 0;
    const Frame* frame = nullptr;
    ptx::LaneMask lanes = 0;
    uint64_t warpChanges = 0;
    uint64_t blockChanges = 0;
    uint32_t innerTrips = 0;
    /// Trips before this one that changed nothing.
    uint32_t idleTrips = 0;
    bool sawBarrier = false;
  };

  /// A loop with no atomic or volatile read seldom spins. A prime, so that nested loops each get their turn.
  static constexpr uint32_t kPlainTripsBetweenProbes = 1021;

  /// Counts a trip that needs no more attention than that. For any other, call `fallsAsleep`.
  bool passesUnwatched(const CodeSegment& header) {
    if (probe || header.polls || plainTrips + 1 == kPlainTripsBetweenProbes) return false;
    ++plainTrips;
    return true;
  }

  std::optional<Probe> probe;
  /// Since the last probe of such a loop.
  uint32_t plainTrips = 0;
  std::vector<Slot> registers;
  std::vector<Watch> thisTrip;
  std::vector<Watch> lastTrip;
  std::vector<Watch> awaited;
  /// A polling loop that keeps making progress is looked at less and less often.
  uint32_t misses = 0;
  uint32_t tripsToSkip = 0;
};

/// For a path that has come round a loop: whether it has gone to sleep.
bool fallsAsleep(Warp& warp, const Path& path);

/// Call only while the warp has a probe.
void watch(Warp& warp, Region& region, uint64_t offset, uint32_t size, uint32_t site);

/// Wakes those that waited for a change in the sector at `offset`, and got it.
void wakeSleepers(Region& region, uint64_t offset);

}  // namespace tilegauge::gpu
