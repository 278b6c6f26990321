#pragma once

#include <algorithm>
#include <cstdint>

#include "models/gpu/engine/timing/reason.h"

namespace tilegauge::gpu {

/// How long an SM has held blocks, and how many at once. Blocks are admitted in the order of time.
class Residency {
 public:
  void admit(Cycle at) {
    if (blocks_ == 0 && at > until_) {
      earlier_ += until_ - since_;
      since_ = until_ = at;
    }
    most_ = std::max(most_, ++blocks_);
  }

  void retire(Cycle at) {
    --blocks_;
    until_ = std::max(until_, at);
  }

  uint32_t mostBlocks() const { return most_; }
  /// A block that has not retired counts until `end`.
  Cycle cycles(Cycle end) const {
    return earlier_ + std::max(blocks_ > 0 ? end : std::min(until_, end), since_) - since_;
  }

 private:
  uint32_t blocks_ = 0;
  uint32_t most_ = 0;
  /// The last stretch without a break, and the cycles of those before it.
  Cycle since_ = 0;
  Cycle until_ = 0;
  Cycle earlier_ = 0;
};

}  // namespace tilegauge::gpu
