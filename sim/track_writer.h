#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "sim/timeline.h"

namespace tilegauge::sim {

/// One track of a unit that may run ahead of the call's end. It holds slices back until they are known to lie
/// within the call, and joins those that continue each other. Their names and locations outlive it.
class TrackWriter {
 public:
  TrackWriter(Timeline& timeline, Timeline::Track track) : timeline_(timeline), track_(track) {}

  void add(const Timeline::Slice& slice);
  /// They count for the latest work. Without any, they count for the next.
  void addBytes(uint64_t bytes);

  /// The call lasts at least that long.
  void flush(Cycle until);
  /// The call has ended then. What lies later is dropped.
  void close(Cycle end);

 private:
  Timeline& timeline_;
  Timeline::Track track_;
  std::deque<Timeline::Slice> held_;
  uint64_t earlyBytes_ = 0;
};

}  // namespace tilegauge::sim
