#include "isa/core/execution/touch_log.h"

namespace tilegauge::core {

void TouchLog::open(Trail& trail, uint64_t memory, uint64_t size) {
  if (trail.memory == memory) return;
  if (trail.memory == kClosed) {
    open_.push_back(&trail);
  } else {
    close(trail);
  }
  std::vector<uint8_t>& map = maps_[memory][trail.isWrite ? 1 : 0];
  map.resize(size);
  trail.memory = memory;
  trail.tags = map.data();
  trail.begin = size;
  trail.end = 0;
  noteWrite(trail, memory);
}

void TouchLog::noteWrite(const Trail& trail, uint64_t memory) {
  if (trail.isWrite && std::ranges::find(written_, memory) == written_.end()) written_.push_back(memory);
}

void TouchLog::touchWhole(const Trail& trail, uint64_t memory, uint64_t begin, uint64_t end) {
  noteWrite(trail, memory);
  if (memory >= shared_) return;
  // A loop's few accesses take turns, and each mostly goes on where it left off.
  constexpr size_t kRecent = 4;
  for (auto& [touch, location] : std::span(touches_).last(std::min(kRecent, touches_.size()))) {
    if (touch.memory == memory && touch.isWrite == trail.isWrite && location == trail.location &&
        begin <= touch.end && touch.begin <= end) {
      touch.begin = std::min(touch.begin, begin);
      touch.end = std::max(touch.end, end);
      return;
    }
  }
  touches_.push_back({{static_cast<uint32_t>(memory), begin, end, trail.isWrite}, trail.location});
}

void TouchLog::close(Trail& trail) {
  const auto memory = static_cast<uint32_t>(trail.memory);
  trail.memory = kClosed;
  if (memory >= shared_) return;
  for (uint64_t at = trail.begin; at < trail.end;) {
    const auto* found = static_cast<uint8_t*>(std::memchr(trail.tags + at, trail.tag, trail.end - at));
    if (found == nullptr) break;
    const uint64_t begin = found - trail.tags;
    at = begin;
    for (const uint64_t word = uint64_t{0x0101010101010101} * trail.tag; at + sizeof word <= trail.end;
         at += sizeof word) {
      if (std::memcmp(trail.tags + at, &word, sizeof word) != 0) break;
    }
    while (at < trail.end && trail.tags[at] == trail.tag) ++at;
    std::memset(trail.tags + begin, 0, at - begin);
    touches_.push_back({{memory, begin, at, trail.isWrite}, trail.location});
  }
}

std::span<const SitedTouch> TouchLog::collect() {
  for (Trail* trail : open_) close(*trail);
  open_.clear();
  return touches_;
}

void TouchLog::clear() {
  touches_.clear();
  written_.clear();
}

}  // namespace tilegauge::core
