#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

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
    place(slot, readyAt, pipe, earliest_, relative(later(readyAt, pipeFreeAt(pipe))));
  }

  void withdraw(uint32_t slot) {
    offered_ &= ~(1U << slot);
    earliest_ |= kMasks[slot] & kFarKey;
    choose();
  }

  /// Issues the choice at `next()`. An `offer` or a `withdraw` for its slot must follow.
  void issue(Pipe pipe, Cycle pipeFreeAt) {
    take(pipe, pipeFreeAt);
    earliest_ = held(pipe, relative(pipeFreeAt));
  }

  /// `issue` and `offer` in one, where neither cycle is before the issue.
  [[gnu::always_inline]] void issueAndOffer(Pipe pipe, Cycle pipeFreeAt, Cycle readyAt, Pipe nextPipe) {
    take(pipe, pipeFreeAt);
    place(choice_, readyAt, nextPipe, held(pipe, ahead(pipeFreeAt)),
          ahead(later(readyAt, this->pipeFreeAt(nextPipe))));
  }

  /// A bit for each slot that may issue before that cycle.
  uint32_t slotsBefore(Cycle cycle) const {
    using Flags = bool __attribute__((ext_vector_type(kMaxWarpsPerScheduler)));
    return __builtin_bit_cast(uint16_t, __builtin_convertvector(earliest_ <= relative(cycle), Flags)) &
           offered_;
  }

  /// The cycle of the next issue, or kNever; and its slot.
  Cycle next() const { return next_; }
  uint32_t choice() const { return choice_; }

  /// The cycle after the last issue.
  Cycle freeAt() const { return freeAt_; }
  Cycle pipeFreeAt(Pipe pipe) const { return pipeFreeAt_[static_cast<size_t>(pipe)]; }
  Cycle idleAt() const { return std::max(freeAt_, std::ranges::max(pipeFreeAt_)); }

 private:
  using Vector = uint16_t __attribute__((ext_vector_type(kMaxWarpsPerScheduler)));

  /// A key is a cycle counted from `base_`, and then a rank. Later cycles count as kFar.
  static constexpr int kRankBits = 5;
  static constexpr uint32_t kFar = (1 << (16 - kRankBits)) - 1;
  static constexpr uint16_t kFarKey = kFar << kRankBits;
  static constexpr uint32_t kNoSlot = kMaxWarpsPerScheduler;
  /// For each slot, and for kNoSlot: all ones in its lane.
  static const std::array<Vector, kMaxWarpsPerScheduler + 1> kMasks;

  /// The host must not guess at this.
  static Cycle later(Cycle a, Cycle b) { return __builtin_unpredictable(a < b) ? b : a; }

  uint16_t relative(Cycle cycle) const { return ahead(later(cycle, base_)); }
  uint16_t ahead(Cycle cycle) const { return std::min<Cycle>(cycle - base_, kFar) << kRankBits; }

  void take(Pipe pipe, Cycle pipeFreeAt) {
    freeAt_ = next_ + 1;
    pipeFreeAt_[static_cast<size_t>(pipe)] = pipeFreeAt;
    slots_[0] = choice_;
    if (freeAt_ - base_ > kFar / 4) [[unlikely]] {
      rebase();
    }
  }

  /// `earliest_`, once the slots that need the pipe wait for it.
  Vector held(Pipe pipe, uint16_t until) const {
    const Vector needsPipe = __builtin_convertvector(pipes_ == static_cast<uint16_t>(pipe), Vector);
    return __builtin_elementwise_max(earliest_, needsPipe & until);
  }

  [[gnu::always_inline]] void place(uint32_t slot, Cycle readyAt, Pipe pipe, const Vector& others,
                                    uint16_t key) {
    const Vector isSlot = kMasks[slot];
    readyAt_[slot] = readyAt;
    pipes_ = (pipes_ & ~isSlot) | (isSlot & static_cast<uint16_t>(pipe));
    earliest_ = (others & ~isSlot) | (isSlot & key);
    choose();
  }

  void choose() {
    const Vector floor = static_cast<uint16_t>((freeAt_ - base_) << kRankBits);
    const uint32_t key =
        __builtin_reduce_min(__builtin_elementwise_max(earliest_, floor) | (ranks_ & ~kMasks[slots_[0]]));
    choice_ = slots_[key & ((1 << kRankBits) - 1)];
    next_ = base_ + (key >> kRankBits);
    if (key >= kFarKey) [[unlikely]] {
      chooseFar();
    }
  }

  void chooseFar();
  void rebase();
  Cycle earliestOf(uint32_t slot) const;

  Vector earliest_ = kFarKey;
  Vector pipes_ = 0;
  /// From 1 for the oldest. The slot that issued last counts as 0.
  Vector ranks_ = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  Cycle next_ = kNever;
  Cycle base_ = 0;
  Cycle freeAt_ = 0;
  uint32_t choice_ = 0;
  uint32_t offered_ = 0;
  /// By rank.
  std::array<uint16_t, kMaxWarpsPerScheduler + 1> slots_ = {kNoSlot, 0, 1,  2,  3,  4,  5,  6, 7,
                                                            8,       9, 10, 11, 12, 13, 14, 15};
  std::array<Cycle, kPipes> pipeFreeAt_ = {};
  std::array<Cycle, kMaxWarpsPerScheduler> readyAt_ = {};
};

}  // namespace tilegauge::gpu
