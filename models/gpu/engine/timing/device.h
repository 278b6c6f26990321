#pragma once

#include <memory>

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
  };

  End end = End::Finished;
  sim::Profile profile;
};

/// The timing model of a whole GPU. Time and L2 contents carry over from one launch to the next.
/// It owns the SystemC kernel, so a process has one at a time.
class Device {
 public:
  explicit Device(const Spec& spec);
  ~Device();

  /// An exception from `grid` leaves here with its type.
  LaunchTiming launch(const LaunchPlan& plan, GridSource& grid);

 private:
  class Model;
  std::unique_ptr<Model> model_;
};

}  // namespace tilegauge::gpu
