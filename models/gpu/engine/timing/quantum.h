#pragma once

#include <algorithm>

#include "models/gpu/engine/timing/reason.h"

namespace tilegauge::gpu {

/// How far SMs may run ahead of one another. The first to ask gets a bus first, so a long lead is unfair
/// while one is busy. Otherwise it is harmless, and keeps an SM's state in the host's cache.
class Quantum {
 public:
  static constexpr Cycle kShortest = 256;
  static constexpr Cycle kLongest = 16384;

  explicit Quantum(Cycle start = 0) : begin_(start) {}

  Cycle end() const { return begin_ + length_; }

  /// Starts the next one. `busy` is the cycles that the busiest bus has worked since the start.
  void renew(Cycle now, Cycle busy) {
    const bool wasBusy = 2 * (busy - busy_) > now - begin_;
    length_ = std::clamp(wasBusy ? length_ / 8 : length_ + length_ / 2, kShortest, kLongest);
    begin_ = now;
    busy_ = busy;
  }

 private:
  Cycle begin_;
  Cycle length_ = kShortest;
  Cycle busy_ = 0;
};

}  // namespace tilegauge::gpu
