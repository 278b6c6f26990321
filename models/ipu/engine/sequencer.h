#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/ipu/engine/compute_sets.h"
#include "models/ipu/engine/forecast.h"
#include "models/ipu/engine/history.h"
#include "models/ipu/engine/limits.h"
#include "models/ipu/engine/memories.h"
#include "models/ipu/engine/tiles.h"
#include "models/ipu/engine/tracks.h"
#include "models/ipu/spec/schedule.h"
#include "sim/progress.h"
#include "sim/stalls.h"

namespace tilegauge::ipu {

/// Summed over the executions of a step.
struct StepTally {
  /// A While counts each look at its predicate.
  uint64_t executions = 0;
  /// Of a compute set: the cycles of its slowest tile and of all, and the vertex that last held it up.
  uint64_t slowest = 0;
  uint64_t all = 0;
  const Vertex* culprit = nullptr;
};

/// What a call did, beyond what its schedule says.
struct Tally {
  std::vector<StepTally> steps;
  Cycle cycles = 0;
  /// Of compute sets, each as long as its slowest tile took.
  sim::LineWeights lines;
  std::vector<std::string> assumptions;
};

/// Goes through the steps of one call in order. It moves the values at once, and hands the tiles their time.
class Sequencer {
 public:
  Sequencer(const Schedule& schedule, HostMemory& host, const sim::Options& options,
            const sim::Progress& progress, sim::Crew& crew, Verdict& verdict);

  /// False if a fault or the user ended the call.
  bool run();
  bool isInterrupted() const { return isInterrupted_; }

  const Tally& tally() const { return tally_; }
  const Tiles& tiles() const { return tiles_; }
  const History& history() const { return history_; }

 private:
  void runAll(std::span<const uint32_t> steps);
  void runStep(uint32_t number);
  bool begin(uint32_t number);
  void repeat(uint32_t number, int64_t count);
  void compute(uint32_t number);
  void transfer(const ScheduledStep& step);
  void sync(const Location& location);
  void control(const Location& location);
  void readCounters(const ScheduledStep& step, const CycleCount& count);
  std::optional<bool> test(uint32_t number, const View& predicate);
  void assume(const Location& location, std::string_view what);
  void collectLines(bool hasFault);

  const Schedule& schedule_;
  bool hasValues_;
  Verdict& verdict_;
  const sim::Progress& progress_;
  const Forecast forecast_;
  /// Of the forecast's work.
  double done_ = 0;
  StepLimit limit_;
  Tiles tiles_;
  Memories memories_;
  History history_;
  ComputeSets computeSets_;
  Tracks tracks_;
  Tally tally_;
  /// The steps so far that wrote something that has bytes.
  uint64_t writes_ = 0;
  bool isInterrupted_ = false;
};

}  // namespace tilegauge::ipu
