#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "models/gpu/engine/timing/strip.h"
#include "models/gpu/spec/launch_plan.h"
#include "sim/timeline.h"

namespace tilegauge::gpu {

/// What the units of one SM do in a launch. An `op` is an index into the machine code.
class SmRecording {
 public:
  /// Each track starts as a copy of `blank`. `lines` has a line for each operation.
  SmRecording(const Strip& blank, const MachineCode& code, const std::vector<uint32_t>& lines);

  /// The scheduler has waited since `since`, and issues at `now`.
  void issue(uint32_t scheduler, uint32_t op, Reason why, Cycle since, Cycle now);
  void multiply(uint32_t scheduler, uint32_t op, Cycle begin, Cycle end);
  void copy(uint32_t op, Cycle begin, Cycle end, uint64_t bytes);
  void admit(Cycle at) { arrivals_.emplace(at, 1); }
  /// The block keeps its place until `at`. Nothing will be admitted before `now`.
  void retire(Cycle now, Cycle at);

 private:
  friend class Recording;

  void countBlocks(Cycle until);
  Strip::Piece work(uint32_t op, Cycle end, uint64_t bytes) const;

  const MachineCode& code_;
  const std::vector<uint32_t>& lines_;
  Strip blocks_;
  std::vector<Strip> schedulers_;
  std::vector<Strip> tensorCores_;
  Strip copies_;
  /// Changes in the number of blocks that are not counted yet.
  using Change = std::pair<Cycle, int32_t>;
  std::priority_queue<Change, std::vector<Change>, std::greater<>> arrivals_;
  int32_t resident_ = 0;
  Cycle countedUntil_ = 0;
};

/// One launch on a timeline. It holds a bounded picture, and hands it over at the launch's end.
class Recording {
 public:
  /// For a whole run: what a trace viewer opens in a few seconds.
  static constexpr uint64_t kMostSlices = 150'000;

  /// Begins the call, at the device's cycle `begin`, on the first `sms` SMs. The call may take its part of
  /// `slicesLeft`, as one of `callsLeft`.
  Recording(sim::Timeline& timeline, const LaunchPlan& plan, uint32_t sms, Cycle begin, uint64_t slicesLeft,
            uint64_t callsLeft);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Null if the user has left the SM out.
  SmRecording* of(uint32_t sm) { return sm < sms_.size() && sms_[sm] ? &*sms_[sm] : nullptr; }

  /// Ends the call, of which the first `timed` cycles were simulated. Returns the number of its slices.
  uint64_t finish(Cycle launchCycles, Cycle timed, Cycle cycles);

 private:
  /// Gives a piece's name, and whether it is a stall.
  using Naming = std::function<std::pair<std::string, bool>(uint32_t kind)>;

  void numberLines();
  void emit(uint32_t sm, const std::string& name, Strip& strip, const Naming& naming);

  sim::Timeline& timeline_;
  const LaunchPlan& plan_;
  Cycle begin_;
  /// The cycles that are shown.
  Cycle from_ = 0;
  Cycle until_ = 0;
  std::vector<uint32_t> lines_;
  /// The first stands for none.
  std::vector<Location> locations_;
  std::vector<std::optional<SmRecording>> sms_;
  uint64_t slices_ = 0;
};

}  // namespace tilegauge::gpu
