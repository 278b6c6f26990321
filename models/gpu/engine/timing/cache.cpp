#include "models/gpu/engine/timing/cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

void Cache::reset(uint64_t bytes) {
  lines_.clear();
  heads_.assign(1, kEnd);
  capacity_ = std::clamp<uint64_t>(bytes / kLineBytes, 1, kEnd);
  hand_ = 0;
}

Cache::Line& Cache::allocate(uint64_t address, uint32_t& writeBacks) {
  uint32_t at = lines_.size();
  if (at == capacity_) {
    at = evict();
    writeBacks += std::popcount(lines_[at].dirty);
  } else {
    if (2 * lines_.size() >= heads_.size()) {
      // In few steps, as each moves and links all lines again.
      constexpr size_t kGrowth = 8;
      lines_.reserve(std::min<size_t>(std::max<size_t>(kGrowth * kGrowth * at, 32), capacity_));
      heads_.assign(std::min(std::max<size_t>(kGrowth * heads_.size(), 64),
                             std::bit_ceil<size_t>(2 * size_t{capacity_})),
                    kEnd);
      for (uint32_t old = 0; old < at; ++old) link(old);
    }
    lines_.emplace_back();
  }
  lines_[at] = {.address = address};
  link(at);
  return lines_[at];
}

double Cache::lifeOf(const Line& line) const {
  const size_t at = &line - lines_.data();
  return static_cast<double>(capacity_ - lines_.size() + (at + capacity_ - hand_) % capacity_);
}

uint32_t Cache::evict() {
  const auto advance = [&] { return std::exchange(hand_, hand_ + 1 == capacity_ ? 0 : hand_ + 1); };
  uint32_t victim = advance();
  while (std::exchange(lines_[victim].wasUsed, false)) victim = advance();
  constexpr uint32_t kAhead = 5;
  if (victim + 3 * kAhead < capacity_) {
    __builtin_prefetch(&lines_[victim + 3 * kAhead]);
    warmBucket(lines_[victim + 2 * kAhead].address);
    warmLine(lines_[victim + kAhead].address);
  }
  uint32_t& head = heads_[bucketOf(lines_[victim].address)];
  uint32_t at = std::exchange(head, kEnd) & kEnd;
  while (at != kEnd) {
    const uint32_t other = std::exchange(at, lines_[at].next);
    if (other != victim) link(other);
  }
  return victim;
}

void Cache::link(uint32_t at) {
  uint32_t& head = heads_[bucketOf(lines_[at].address)];
  lines_[at].next = head & kEnd;
  head = (head & ~kEnd) | markOf(lines_[at].address) | at;
}

}  // namespace tilegauge::gpu
