#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "models/gpu/engine/timing/reason.h"

namespace tilegauge::gpu {

/// Hosts convert signed numbers in one instruction, and no count reaches the sign.
constexpr double toReal(uint64_t count) { return static_cast<double>(static_cast<int64_t>(count)); }
constexpr uint64_t toCount(double real) { return static_cast<int64_t>(real); }

/// A bus that many SMs share. They run ahead of one another, so requests do not come in the order of time:
/// each books the first room at or after its own cycle, in a calendar of short slots.
class Bandwidth {
 public:
  /// With a `share` below 1, it is the part of the bus that a few SMs get in the long run. A burst of theirs
  /// borrows from the others, as it would on the whole bus.
  explicit Bandwidth(double sectorsPerCycle, double share = 1);

  /// The cycle in which the last of the sectors moves.
  Cycle book(Cycle at, uint32_t sectors);

  /// The cycles that this many sectors take at the least.
  Cycle cyclesFor(uint64_t sectors) const;
  double cyclesPerSector() const { return cyclesPerSector_; }

 private:
  struct Slot {
    uint64_t index = 0;
    uint32_t booked = 0;
  };

  uint32_t sectorsPerSlot_;
  double slotsPerCycle_;
  double cyclesPerSector_;
  Cycle credit_;
  std::vector<Slot> calendar_;
  /// Slots [fullFrom_, fullUntil_) are known to be full, which saves walking through a backlog.
  uint64_t fullFrom_ = 0;
  uint64_t fullUntil_ = 0;
};

/// A link with one sender, whose requests come in order.
class Link {
 public:
  explicit Link(double sectorsPerCycle) : cyclesPerSector_(1 / sectorsPerCycle) {}

  /// The cycle in which the first of the sectors moves.
  Cycle send(Cycle at, uint32_t sectors) {
    const double start = std::max(freeAt_, toReal(at));
    freeAt_ = start + sectors * cyclesPerSector_;
    return toCount(start);
  }

  Cycle idleAt() const { return toCount(std::ceil(freeAt_)); }

 private:
  double cyclesPerSector_;
  double freeAt_ = 0;
};

}  // namespace tilegauge::gpu
