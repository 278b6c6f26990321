#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "models/gpu/engine/timing/sample.h"
#include "models/gpu/engine/trace.h"
#include "models/gpu/spec/launch_plan.h"
#include "models/gpu/spec/spec.h"
#include "sim/outcome.h"

namespace tilegauge::gpu {

struct LaunchTiming {
  enum class End : uint8_t {
    Finished,
    Faulted,
    /// Nothing can move, though blocks remain.
    Stuck,
    /// `Watchers::proceed` ended it.
    Interrupted,
  };

  End end = End::Finished;
  sim::Profile profile;
  /// The blocks that the profile counts for each one that was timed.
  double scale = 1;
  /// Of the SMs that were timed.
  std::vector<sim::TileLoad> tiles;
};

/// Who follows a run of launches. Neither changes the result of a launch that ends.
struct Watchers {
  sim::Timeline* timeline = nullptr;
  /// As in `sim::Options`.
  std::function<bool(const sim::Advance&)> proceed;
  /// How many launches there will be.
  size_t calls = 1;
};

/// The timing model of a whole GPU. Time and L2 contents carry over from one launch to the next.
/// It owns the SystemC kernel, so a process has one at a time.
class Device {
 public:
  explicit Device(const Spec& spec);
  Device(const Spec& spec, Watchers watchers);
  ~Device();

  /// An exception from `grid` leaves here with its type. With a sample, only its blocks start, and if they
  /// finish the profile is scaled up to the whole launch.
  LaunchTiming launch(const LaunchPlan& plan, GridSource& grid, const Sample* sample = nullptr);

 private:
  class Model;
  std::unique_ptr<Model> model_;
};

}  // namespace tilegauge::gpu
