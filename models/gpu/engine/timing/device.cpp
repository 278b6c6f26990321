#include "models/gpu/engine/timing/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "models/gpu/engine/timing/extrapolation.h"
#include "models/gpu/engine/timing/multiprocessor.h"
#include "models/gpu/engine/timing/quantum.h"
#include "models/gpu/spec/occupancy.h"
#include "sim/kernel.h"

namespace tilegauge::gpu {

/// The SMs are the kernel's first agents, and the dispatcher is its last.
class Device::Model {
 public:
  Model(Spec spec, Watchers watchers)
      : spec_(std::move(spec)), watchers_(std::move(watchers)), memory_(spec_), dispatcher_(spec_) {
    for (uint32_t sm = 0; sm < spec_.smCount; ++sm) {
      sms_.emplace_back(spec_, sm, launch_, dispatcher_, memory_,
                        [this, sm](Cycle at) { kernel_.wake(sm, at); });
      kernel_.add(fmt::format("sm{}", sm), [this, sm](Cycle now) { return stepSm(sms_[sm], now); });
    }
    kernel_.add("dispatcher", [this](Cycle now) { return stepDispatcher(now); });
  }

  LaunchTiming launch(const LaunchPlan& plan, GridSource& grid, const Sample* sample) {
    if (!plan.code) throw std::logic_error("a launch that was refused cannot be timed");
    const Cycle launchCycles = spec_.cyclesOf(spec_.launchNs);
    const Cycle begin = std::max(now_, kernel_.now());
    const uint64_t sharedBytes = plan.kernel->staticSharedBytes() + plan.dynamicSharedBytes;
    launch_ = {&plan, &grid, begin + launchCycles, l1Bytes(spec_, sharedBytes, plan.blocksPerSm)};
    launch_.tally.opCycles.resize(plan.code->ops.size());
    launch_.tally.segmentLanes.resize(plan.code->segments.size());
    begin_ = begin;
    const uint32_t timedSms = sample != nullptr ? sample->sms : spec_.smCount;
    std::optional<Recording> recording;
    if (watchers_.timeline != nullptr) {
      recording.emplace(*watchers_.timeline, plan, timedSms, begin, slicesLeft_,
                        std::max(watchers_.calls, call_ + 1) - call_);
    }
    for (uint32_t sm = 0; sm < spec_.smCount; ++sm) sms_[sm].reset(recording ? recording->of(sm) : nullptr);
    quantum_ = Quantum(launch_.start);
    if (sample != nullptr) launch_.retiredAt.emplace();
    dispatcher_.reset(plan, sample, launch_.start);
    const double scale = static_cast<double>(plan.blocks()) / static_cast<double>(dispatcher_.blocks());
    memory_.observe(launch_.start);
    memory_.prepare(sample, scale);

    ask(begin);
    if (!isInterrupted_) {
      kernel_.wake(spec_.smCount, dispatcher_.next());
      kernel_.run();
    }
    ++call_;

    now_ = std::max(launch_.start + memory_.busyCycles(), isInterrupted_ ? meanProgress() : lastWork());
    MemoryTraffic traffic = memory_.takeTraffic();
    Cycle cycles = now_ - begin;
    LaunchTiming timing;
    if (launch_.retiredBlocks < dispatcher_.blocks()) {
      timing.end = launch_.hasFaulted ? LaunchTiming::End::Faulted : LaunchTiming::End::Stuck;
      if (isInterrupted_) timing.end = LaunchTiming::End::Interrupted;
    } else if (sample != nullptr) {
      timing.scale = scale;
      cycles += skippedCycles(*sample, plan.blocksPerSm, std::move(*launch_.retiredAt));
      scaleUp(spec_, scale, cycles - launchCycles, launch_.tally, traffic);
    }
    // The skipped waves stay out of `now_`, as they would dilute the recent load that the next launch meets.
    sim::Kernel::checkLimit(begin + cycles);
    timing.profile = makeProfile(spec_, plan, launch_.tally, traffic, launchCycles, cycles);
    timing.tiles.reserve(timedSms);
    for (uint32_t sm = 0; sm < timedSms; ++sm)
      timing.tiles.push_back(loadOf(sm, sharedBytes, begin + cycles - now_));
    if (recording)
      slicesLeft_ -= std::min(slicesLeft_, recording->finish(launchCycles, now_ - begin, cycles));
    return timing;
  }

 private:
  /// Between two questions, in issues: some milliseconds of the host. An SM's turn counts as a few.
  static constexpr uint64_t kIssuesUnasked = 1 << 14;
  static constexpr uint64_t kIssuesPerTurn = 8;

  void ask(Cycle now) {
    unasked_ = 0;
    isInterrupted_ = false;
    if (!watchers_.proceed) return;
    sim::Advance advance = {call_, watchers_.calls, now - begin_};
    if (launch_.retiredBlocks > 0)
      advance.share = static_cast<double>(launch_.retiredBlocks) / static_cast<double>(dispatcher_.blocks());
    isInterrupted_ = !watchers_.proceed(advance);
  }

  Cycle lastWork() const {
    Cycle last = 0;
    for (const Multiprocessor& sm : sms_) last = std::max(last, sm.idleAt());
    return last;
  }

  /// Some SMs have run ahead of the others, which must not count as idle for that.
  Cycle meanProgress() const {
    Cycle sum = 0;
    uint64_t used = 0;
    for (const Multiprocessor& sm : sms_) {
      if (sm.residency().mostBlocks() == 0) continue;
      sum += std::max(sm.idleAt(), kernel_.now());
      ++used;
    }
    return used == 0 ? 0 : (sum + used - 1) / used;
  }

  sim::TileLoad loadOf(uint32_t sm, uint64_t sharedBytes, Cycle skipped) const {
    const Residency& residency = sms_[sm].residency();
    const Cycle busy = std::min(residency.cycles(now_), now_ - launch_.start);
    return {.place = {sm},
            .kind = "SM",
            .busy = busy == 0 ? 0 : busy + skipped,
            .bytes = residency.mostBlocks() * sharedBytes,
            .capacity = uint64_t{spec_.carveoutsKib.back()} * 1024};
  }

  Cycle stepSm(Multiprocessor& sm, Cycle now) {
    if (now >= quantum_.end()) {
      quantum_.renew(now, memory_.busyCycles());
      memory_.observe(now);
    }
    const uint64_t issued = launch_.tally.issued;
    const Cycle next = sm.run(now, quantum_.end());
    unasked_ += launch_.tally.issued - issued + kIssuesPerTurn;
    if (unasked_ >= kIssuesUnasked && !launch_.hasFaulted && launch_.retiredBlocks < dispatcher_.blocks())
      ask(now);
    if (launch_.hasFaulted || isInterrupted_) kernel_.stop();
    kernel_.wake(spec_.smCount, dispatcher_.next());
    return next;
  }

  Cycle stepDispatcher(Cycle now) {
    while (dispatcher_.next() <= now) {
      const auto cluster = launch_.plan->code->hasAsyncWork ? std::make_shared<ResidentCluster>() : nullptr;
      for (const Dispatcher::Assignment& assignment : dispatcher_.take())
        sms_[assignment.sm].admit(assignment.block, cluster, assignment.start);
    }
    return dispatcher_.next();
  }

  const Spec spec_;
  const Watchers watchers_;
  sim::Kernel kernel_;
  MemorySystem memory_;
  Dispatcher dispatcher_;
  Launching launch_;
  Quantum quantum_;
  std::deque<Multiprocessor> sms_;
  Cycle now_ = 0;
  /// Of the launch that runs.
  size_t call_ = 0;
  Cycle begin_ = 0;
  uint64_t unasked_ = 0;
  bool isInterrupted_ = false;
  uint64_t slicesLeft_ = Recording::kMostSlices;
};

Device::Device(const Spec& spec) : Device(spec, {}) {}
Device::Device(const Spec& spec, Watchers watchers)
    : model_(std::make_unique<Model>(spec, std::move(watchers))) {}
Device::~Device() = default;

LaunchTiming Device::launch(const LaunchPlan& plan, GridSource& grid, const Sample* sample) {
  return model_->launch(plan, grid, sample);
}

}  // namespace tilegauge::gpu
