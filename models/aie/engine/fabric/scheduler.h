#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "isa/base/location.h"
#include "sim/kernel.h"

namespace tilegauge::aie {

using sim::Cycle;

/// A part of the array that acts by itself.
class Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  /// Does all that it can, and asks to be woken if it has to wait for time. May be called without cause.
  virtual void step() = 0;

 private:
  friend class Scheduler;
  sim::Kernel::Agent agent_ = 0;
  bool isPoked_ = false;
};

/// Runs processes on SystemC. Each keeps its own time, and whatever passes between two bears the cycle at
/// which it does. So a process may act a little ahead of SystemC's time, and hand over without an event.
class Scheduler {
 public:
  /// How far ahead. It is all the error in the order of those who contend for something.
  static constexpr Cycle kQuantum = 32;

  /// `where` is blamed for reaching the limit.
  Scheduler(uint64_t stepLimit, Location where) : stepLimit_(stepLimit), where_(std::move(where)) {}

  void add(Process& process);
  Cycle now() const { return now_; }

  /// Has it step before time moves on. Only from within a step.
  void poke(Process& process) {
    if (!std::exchange(process.isPoked_, true)) poked_.push_back(&process);
  }
  void wake(const Process& process, Cycle at) { kernel_.wake(process.agent_, at); }
  /// Whether `cycle` is too far ahead to act at. If so, the process is woken then.
  bool sleepsUntil(const Process& process, Cycle cycle) {
    if (cycle <= now_ + kQuantum) return false;
    wake(process, cycle);
    return true;
  }

  /// Counts work, in units of about one instruction of a core, against the step limit.
  void spend(uint64_t steps) { steps_ += steps; }

  /// Returns when nothing can move, or after `stop`. Calls `patrol` now and then, between steps.
  void run(std::function<void()> patrol);
  /// Has `pulse` called between steps too, and far more often. It may throw, and changes nothing.
  void setPulse(std::function<void()> pulse) { pulse_ = std::move(pulse); }
  void stop();

 private:
  void activate(Process& process, Cycle now);

  sim::Kernel kernel_;
  uint64_t stepLimit_;
  Location where_;
  std::function<void()> patrol_;
  std::function<void()> pulse_;
  std::vector<Process*> poked_;
  size_t processes_ = 0;
  Cycle now_ = 0;
  uint64_t steps_ = 0;
  uint64_t patrolledAt_ = 0;
  uint64_t nextPulse_ = 0;
  bool isStopped_ = false;
};

}  // namespace tilegauge::aie
