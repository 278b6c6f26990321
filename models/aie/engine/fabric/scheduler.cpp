#include "models/aie/engine/fabric/scheduler.h"

#include <fmt/core.h>

#include "isa/base/error.h"

namespace tilegauge::aie {
namespace {

constexpr uint64_t kStepsBetweenPatrols = 1 << 20;
constexpr uint64_t kStepsBetweenPulses = 1 << 15;

}  // namespace

void Scheduler::add(Process& process) {
  process.agent_ = kernel_.add(fmt::format("process{}", processes_++), [this, &process](Cycle now) {
    activate(process, now);
    return sim::kNever;
  });
}

void Scheduler::activate(Process& process, Cycle now) {
  now_ = now;
  process.step();
  for (size_t i = 0; i < poked_.size() && !isStopped_; ++i) {  // NOLINT(modernize-loop-convert): it grows.
    poked_[i]->isPoked_ = false;
    poked_[i]->step();
  }
  poked_.clear();

  if (steps_ >= nextPulse_ && !isStopped_) {
    nextPulse_ = steps_ + kStepsBetweenPulses;
    if (pulse_) pulse_();
  }
  if (isStopped_ || (steps_ - patrolledAt_ < kStepsBetweenPatrols && steps_ <= stepLimit_)) return;
  patrolledAt_ = steps_;
  patrol_();
  if (isStopped_ || steps_ <= stepLimit_) return;
  throw Unsupported(where_,
                    fmt::format("the sequence has not ended after {} cycles, and the step limit of {} "
                                "instructions is reached (--step-limit)",
                                now, stepLimit_));
}

void Scheduler::run(std::function<void()> patrol) {
  patrol_ = std::move(patrol);
  kernel_.run();
}

void Scheduler::stop() {
  isStopped_ = true;
  kernel_.stop();
}

}  // namespace tilegauge::aie
