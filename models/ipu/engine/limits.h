#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "isa/base/finding.h"

// The two ways in which a call ends early.
namespace tilegauge::ipu {

/// Against the step limit: a step, each of its vertices and tiles, and the bytes and the cycles of the
/// library that count as one.
inline constexpr uint64_t kStepsOfAStep = 100;
inline constexpr uint64_t kStepsOfATile = 20;
inline constexpr uint64_t kBytesPerStep = 16;
inline constexpr uint64_t kLibraryCyclesPerStep = 8;

/// An error after which nothing can go on.
struct Fault {
  Finding finding;
};

/// Counts work, in units of about one instruction of a worker.
class StepLimit {
 public:
  /// `pulse` is called every so many steps, and may throw.
  explicit StepLimit(uint64_t limit, std::function<void()> pulse = {})
      : limit_(limit), pulse_(std::move(pulse)) {}

  /// Goes on from where `other` is.
  void follow(const StepLimit& other) {
    limit_ = other.limit_;
    steps_ = other.steps_;
  }

  uint64_t left() const { return limit_ - std::min(limit_, steps_); }
  /// Throws Unsupported past the limit.
  void count(uint64_t steps, const Location& where) {
    steps_ += steps;
    lastSpentOn_ = &where;
    if (steps_ > limit_) refuse(where);
  }
  /// The same, for work of its own thread, which keeps the pulse.
  void spend(uint64_t steps, const Location& where) {
    count(steps, where);
    sincePulse_ += steps;
    if (sincePulse_ >= kStepsBetweenPulses) pulse();
  }
  /// For work whose steps are not spent yet.
  void pulse() {
    sincePulse_ = 0;
    if (pulse_) pulse_();
  }
  uint64_t spent() const { return steps_; }
  /// Null before the first `spend`.
  const Location* lastSpentOn() const { return lastSpentOn_; }
  [[noreturn]] void refuse(const Location& where) const;

 private:
  static constexpr uint64_t kStepsBetweenPulses = 1 << 16;

  uint64_t limit_;
  std::function<void()> pulse_;
  uint64_t steps_ = 0;
  uint64_t sincePulse_ = 0;
  const Location* lastSpentOn_ = nullptr;
};

}  // namespace tilegauge::ipu
