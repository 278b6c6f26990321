#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/engine/timing/reason.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

/// The tags of a cache of 128-byte lines with four sectors each. The hardware hashes addresses over its sets,
/// so this one is fully associative; a line that was used since the last sweep gets a second chance.
/// It takes memory only for the lines that it holds.
class Cache {
 public:
  struct alignas(32) Line {
    uint64_t address = 0;
    /// When the last fill arrives, and how long that fill took.
    Ready ready;
    uint32_t fillCycles = 0;
    uint32_t next = 0;
    /// A bit for each sector.
    uint8_t valid = 0;
    uint8_t dirty = 0;
    bool wasUsed = false;
  };

  /// Empties it.
  void reset(uint64_t bytes);

  /// Null if it is absent.
  Line* find(uint64_t address) {
    const uint32_t head = heads_[bucketOf(address)];
    if ((head & markOf(address)) == 0) return nullptr;
    for (uint32_t at = head & kEnd; at != kEnd; at = lines_[at].next) {
      if (lines_[at].address == address) return &lines_[at];
    }
    return nullptr;
  }

  const Line* find(uint64_t address) const { return const_cast<Cache&>(*this).find(address); }

  uint32_t capacity() const { return capacity_; }
  std::span<const Line> lines() const { return lines_; }
  /// How many more lines it can take before this one goes, if nothing uses it meanwhile.
  double lifeOf(const Line& line) const;

  /// Hints to the host, in this order, that the line will be looked up.
  void warmBucket(uint64_t address) const { __builtin_prefetch(&heads_[bucketOf(address)]); }
  void warmLine(uint64_t address) const {
    const uint32_t head = heads_[bucketOf(address)];
    __builtin_prefetch(lines_.data() + ((head & markOf(address)) == 0 ? 0 : head & kEnd));
  }
  /// And that lines will be allocated.
  void warmHand() const {
    constexpr size_t kLinesAhead = 20;
    const size_t at = lines_.size() == capacity_ ? hand_ : lines_.size();
    if (at + kLinesAhead <= lines_.capacity()) sim::warm(lines_.data() + at, kLinesAhead * sizeof(Line));
  }

  /// Allocates the line if it is absent, and adds the dirty sectors that this evicts to `writeBacks`.
  Line& obtain(uint64_t address, uint32_t& writeBacks) {
    Line* line = find(address);
    if (line == nullptr) return allocate(address, writeBacks);
    line->wasUsed = true;
    return *line;
  }

 private:
  /// A bucket has the index of its first line, and above that the marks of all its lines. Most absent lines
  /// are known to be so by their mark, without a look at any other.
  static constexpr int kIndexBits = 26;
  static constexpr uint32_t kEnd = (1U << kIndexBits) - 1;

  static uint32_t markOf(uint64_t address) {
    const uint64_t hash = (address >> 4) * 0x9E3779B97F4A7C15 >> 24 & 0xFFFF;
    return 1U << (kIndexBits + (hash * (32 - kIndexBits) >> 16));
  }

  /// Neighbours stay near each other, and a stride of a power of two still spreads.
  size_t bucketOf(uint64_t address) const {
    return (address + ((address >> 4) * 0x9E3779B97F4A7C15 >> 40)) & (heads_.size() - 1);
  }

  Line& allocate(uint64_t address, uint32_t& writeBacks);
  uint32_t evict();
  void link(uint32_t at);

  std::vector<Line> lines_;
  std::vector<uint32_t> heads_ = {kEnd};
  uint32_t capacity_ = 1;
  uint32_t hand_ = 0;
};

}  // namespace tilegauge::gpu
