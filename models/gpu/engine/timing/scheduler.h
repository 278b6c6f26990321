#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "models/gpu/engine/timing/reason.h"
#include "models/gpu/spec/machine_code.h"

namespace tilegauge::gpu {

/// One warp scheduler and its pipes. It issues at most one instruction a cycle: from the warp that issued
/// last while that can, and otherwise from the oldest that can.
///
/// It holds the first cycle at which each warp can issue as a lane of a vector, so that finding the next
/// issue takes the same few steps however many warps wait and however many cycles are idle.
class Scheduler {
 public:
  /// Empties it. Nothing issues before `start`.
  void reset(Cycle start);

  /// Makes the slot's warp the youngest.
  void admit(uint32_t slot);

  /// The slot's next instruction needs `pipe` and can issue from `readyAt`.
  void offer(uint32_t slot, Cycle readyAt, Pipe pipe) {
    offered_ |= 1U << slot;
    readyAt_[slot] = readyAt;
    const Vector isSlot = kSlots == static_cast<int32_t>(slot);
    // A plain select would compile to a masked store, which is slow on some hosts.
    pipes_ ^=
        isSlot & (static_cast<int32_t>(pipe) ^ static_cast<int32_t>(std::exchange(pipeOf_[slot], pipe)));
    const Vector others = __builtin_elementwise_min(earliest_, ~isSlot & kFar);
    earliest_ = others | (isSlot & relative(std::max(readyAt, pipeFreeAt(pipe))));
    choose();
  }

  void withdraw(uint32_t slot) {
    offered_ &= ~(1U << slot);
    earliest_ |= (kSlots == static_cast<int32_t>(slot)) & kFar;
    choose();
  }

  /// Issues the choice at `next()`. An `offer` or a `withdraw` for its slot must follow.
  void issue(Pipe pipe, Cycle pipeFreeAt) {
    freeAt_ = next_ + 1;
    last_ = static_cast<int32_t>(choice_);
    pipeFreeAt_[static_cast<size_t>(pipe)] = pipeFreeAt;
    if (freeAt_ - base_ > kFar / 2) [[unlikely]] {
      rebase();
    }
    const Vector held = (pipes_ == static_cast<int32_t>(pipe)) & relative(pipeFreeAt);
    earliest_ = __builtin_elementwise_max(earliest_, held);
  }

  /// The cycle of the next issue, or kNever; and its slot.
  Cycle next() const { return next_; }
  uint32_t choice() const { return choice_; }

  /// The cycle after the last issue.
  Cycle freeAt() const { return freeAt_; }
  Cycle pipeFreeAt(Pipe pipe) const { return pipeFreeAt_[static_cast<size_t>(pipe)]; }
  Cycle idleAt() const { return std::max(freeAt_, std::ranges::max(pipeFreeAt_)); }

 private:
  using Vector = int32_t __attribute__((ext_vector_type(kMaxWarpsPerScheduler)));

  static constexpr Vector kSlots = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  /// A key is a cycle counted from `base_`, then a rank, then a slot. Later cycles count as kFar.
  static constexpr int kSlotBits = 4;
  static constexpr int kCycleShift = 9;
  static constexpr int32_t kFar = (1 << (31 - kCycleShift)) - 1;

  int32_t relative(Cycle cycle) const {
    return static_cast<int32_t>(std::min<Cycle>(std::max(cycle, base_) - base_, kFar));
  }

  void choose() {
    const Vector floor = static_cast<int32_t>(freeAt_ - base_);
    const Vector cycles = __builtin_elementwise_max(earliest_, floor);
    const int32_t key = __builtin_reduce_min(cycles << kCycleShift | (ranks_ & ~(kSlots == last_)) | kSlots);
    choice_ = key & ((1 << kSlotBits) - 1);
    next_ = base_ + (key >> kCycleShift);
    if (key >> kCycleShift == kFar) chooseFar();
  }

  void chooseFar();
  void rebase();
  Cycle earliestOf(uint32_t slot) const;

  Vector earliest_ = kFar;
  Vector pipes_ = 0;
  /// From 1 for the oldest, shifted to their place in a key.
  Vector ranks_ = (kSlots + 1) << kSlotBits;
  Cycle next_ = kNever;
  Cycle base_ = 0;
  Cycle freeAt_ = 0;
  uint32_t choice_ = 0;
  int32_t last_ = -1;
  uint32_t offered_ = 0;
  std::array<Pipe, kMaxWarpsPerScheduler> pipeOf_ = {};
  std::array<Cycle, kPipes> pipeFreeAt_ = {};
  std::array<Cycle, kMaxWarpsPerScheduler> readyAt_ = {};
};

}  // namespace tilegauge::gpu
