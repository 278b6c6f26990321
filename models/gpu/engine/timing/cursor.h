#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/machine_code.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

/// Walks a warp's trace as blocks of machine operations.
class Cursor {
 public:
  /// To be refilled, after which the walk starts again.
  Trace& rewind() {
    head_ = next_ = 0;
    return trace_;
  }

  /// For a new warp.
  void reset() {
    // Side by side in the host's memory, where a short warp's stay.
    constexpr size_t kFew = 8;
    trace_.visits.reserve(kFew / 2);
    trace_.accesses.reserve(kFew);
    trace_.lines.reserve(kFew / 2);
    rewind().visits.clear();
    trace_.lines.clear();
    fallThrough_ = 0;
  }

  /// What the walk reads next, which is what a refill writes first if it is at its end.
  void warm() const {
    const bool isWalking = head_ < trace_.visits.size();
    __builtin_prefetch(trace_.visits.data() + (isWalking ? head_ : 0));
    __builtin_prefetch(trace_.accesses.data());
    sim::warm(trace_.accesses, 2 * sim::kHostLineBytes);
    __builtin_prefetch(trace_.lines.data());
    sim::warm(trace_.lines, 5 * sim::kHostLineBytes);
  }

  bool isAtEnd() const { return next_ == trace_.visits.size(); }
  /// Whether the next block is sure to have an operation.
  bool hasOpsAhead(const MachineCode& code) const {
    if (isAtEnd()) return false;
    const SegmentCode& segment = code.segments[trace_.visits[next_].segment];
    return segment.alone.first != segment.alone.end &&
           (segment.regionParts == 1 || segment.region.first != segment.region.end);
  }
  /// Whether the next block does not follow the last one in the code.
  bool jumps() const { return trace_.visits[next_].segment != fallThrough_; }

  /// Enters the next block: a whole region if the visits pass through one, and otherwise one segment.
  /// Adds the lanes of each visit to its segment's count.
  OpRange enter(const MachineCode& code, std::span<uint64_t> segmentLanes) {
    head_ = next_++;
    parts_ = 1;
    const SegmentCode& segment = code.segments[trace_.visits[head_].segment];
    const bool isRegion = segment.regionParts > 1 && takeRegion(segment.regionParts);
    for (uint32_t at = head_; at < next_; ++at) {
      segmentLanes[trace_.visits[at].segment] += std::popcount(trace_.visits[at].lanes);
    }
    fallThrough_ = trace_.visits[next_ - 1].segment + 1;
    return isRegion ? segment.region : segment.alone;
  }

  /// Of an operation of the current block. It has no lanes if its segment was skipped.
  Access accessOf(const Op& op) const {
    const uint64_t bit = uint64_t{1} << op.part;
    if ((parts_ & bit) == 0) return {};
    return trace_.accesses[trace_.visits[head_ + std::popcount(parts_ & (bit - 1))].firstAccess + op.operand];
  }

  const LineAccess* lines() const { return trace_.lines.data(); }
  std::span<const LineAccess> allLines() const { return trace_.lines; }
  std::span<const Signal> signalsOf(const Access& access) const {
    return std::span(trace_.signals).subspan(access.firstSignal, access.signalCount);
  }
  uint32_t sleepNanoseconds() const { return trace_.visits[next_ - 1].sleepNanoseconds; }

 private:
  bool takeRegion(uint32_t parts) {
    const uint32_t first = trace_.visits[head_].segment;
    uint64_t seen = 1;
    for (uint32_t at = next_; at < trace_.visits.size(); ++at) {
      const uint32_t part = trace_.visits[at].segment - first;
      if (part >= parts || seen >> part != 0) return false;
      seen |= uint64_t{1} << part;
      if (part + 1 < parts) continue;
      parts_ = seen;
      next_ = at + 1;
      return true;
    }
    return false;
  }

  /// The current block has visits [head_, next_), one for each bit of `parts_`.
  uint32_t head_ = 0;
  uint32_t next_ = 0;
  uint32_t fallThrough_ = 0;
  uint64_t parts_ = 0;
  Trace trace_;
};

}  // namespace tilegauge::gpu
