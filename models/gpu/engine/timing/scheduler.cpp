#include "models/gpu/engine/timing/scheduler.h"

#include "isa/ptx/lanes.h"

namespace tilegauge::gpu {

void Scheduler::reset(Cycle start) {
  *this = {};
  base_ = start;
  freeAt_ = start;
}

void Scheduler::admit(uint32_t slot) {
  ranks_ = ranks_ > ranks_[slot] ? ranks_ - (1 << kSlotBits) : ranks_;
  ranks_[slot] = kMaxWarpsPerScheduler << kSlotBits;
  if (last_ == static_cast<int32_t>(slot)) last_ = -1;
}

Cycle Scheduler::earliestOf(uint32_t slot) const {
  return std::max({readyAt_[slot], pipeFreeAt(pipeOf_[slot]), freeAt_});
}

void Scheduler::chooseFar() {
  next_ = kNever;
  for (uint32_t slot : ptx::Lanes(offered_)) {
    if (earliestOf(slot) >= next_) continue;
    next_ = earliestOf(slot);
    choice_ = slot;
  }
}

void Scheduler::rebase() {
  base_ = freeAt_;
  for (uint32_t slot : ptx::Lanes(offered_)) earliest_[slot] = relative(earliestOf(slot));
}

}  // namespace tilegauge::gpu
