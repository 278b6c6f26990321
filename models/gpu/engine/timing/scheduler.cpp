#include "models/gpu/engine/timing/scheduler.h"

#include "isa/ptx/lanes.h"

namespace tilegauge::gpu {

const std::array<Scheduler::Vector, kMaxWarpsPerScheduler + 1> Scheduler::kMasks = [] {
  std::array<Vector, kMaxWarpsPerScheduler + 1> masks = {};
  for (uint32_t slot = 0; slot < kMaxWarpsPerScheduler; ++slot) masks[slot][slot] = UINT16_MAX;
  return masks;
}();

void Scheduler::reset(Cycle start) {
  *this = {};
  base_ = start;
  freeAt_ = start;
}

void Scheduler::admit(uint32_t slot) {
  const uint16_t rank = ranks_[slot];
  std::copy(slots_.begin() + rank + 1, slots_.end(), slots_.begin() + rank);
  slots_.back() = slot;
  if (slots_[0] == slot) slots_[0] = kNoSlot;
  const Vector others = (ranks_ + __builtin_convertvector(ranks_ > rank, Vector)) & ~kMasks[slot];
  ranks_ = others | (kMasks[slot] & static_cast<uint16_t>(kMaxWarpsPerScheduler));
}

Cycle Scheduler::earliestOf(uint32_t slot) const {
  return std::max({readyAt_[slot], pipeFreeAt_[pipes_[slot]], freeAt_});
}

void Scheduler::chooseFar() {
  uint64_t least = kNever;
  for (const uint32_t slot : ptx::Lanes(offered_))
    least = std::min(least, earliestOf(slot) << kRankBits | (slot == slots_[0] ? 0 : ranks_[slot]));
  next_ = offered_ == 0 ? kNever : least >> kRankBits;
  choice_ = offered_ == 0 ? 0 : slots_[least & ((1 << kRankBits) - 1)];
}

void Scheduler::rebase() {
  base_ = next_;
  std::array<uint16_t, kMaxWarpsPerScheduler> keys;
  keys.fill(kFarKey);
  for (const uint32_t slot : ptx::Lanes(offered_)) keys[slot] = relative(earliestOf(slot));
  earliest_ = __builtin_bit_cast(Vector, keys);
}

}  // namespace tilegauge::gpu
