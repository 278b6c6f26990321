#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/engine/timing/bandwidth.h"
#include "models/gpu/engine/timing/memory_system.h"

namespace tilegauge::gpu {

/// When each of the last few entries of a queue left it.
class Departures {
 public:
  void reset(uint32_t size) {
    cycles_.assign(size, {});
    oldest_ = 0;
  }
  Ready roomAt() const { return cycles_[oldest_]; }
  void warm() const { __builtin_prefetch(cycles_.data() + oldest_); }
  void push(Ready leaves) {
    cycles_[oldest_] = leaves;
    oldest_ = oldest_ + 1 == cycles_.size() ? 0 : oldest_ + 1;
  }

 private:
  std::vector<Ready> cycles_;
  uint32_t oldest_ = 0;
};

/// The links of one SM to L2 and to the other SMs of its cluster. A request to L2 waits for room among its
/// sender's `pending` ones.
class MemoryPort {
 public:
  MemoryPort(const Spec& spec, uint32_t sm, MemorySystem& memory);

  Ready read(Departures& pending, LineAccess line, Cycle at);
  Ready write(Departures& pending, LineAccess line, Cycle at);
  Ready update(Departures& pending, LineAccess line, uint32_t collisions, Cycle at);
  /// Brings the line to L2 and no further.
  void prefetch(LineAccess line, Cycle at) { memory_.read(sm_, line, at); }
  void warm(std::span<const LineAccess> lines) const { memory_.warm(sm_, lines); }
  void warmBuckets(std::span<const LineAccess> lines) const { memory_.warmBuckets(sm_, lines); }
  /// Returns when the last byte has left.
  Cycle sendToCluster(uint32_t bytes, Cycle at);

  /// When the stores that it was given have left the SM.
  Cycle storesSentAt() const { return stores_.idleAt(); }
  Cycle idleAt() const {
    return std::max({answeredAt_, fills_.idleAt(), stores_.idleAt(), cluster_.idleAt()});
  }

 private:
  template <typename Request>
  Ready send(Departures& pending, Link& link, uint32_t sectors, Cycle at, Request request);

  const Spec& spec_;
  uint32_t sm_;
  MemorySystem& memory_;
  Cycle answeredAt_ = 0;
  Link fills_;
  Link stores_;
  Link cluster_;
};

}  // namespace tilegauge::gpu
