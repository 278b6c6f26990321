#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/ptx/analysis/slices.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/timing/sample.h"

namespace tilegauge::gpu {

/// One call of an estimate.
struct Candidate {
  const LaunchPlan& plan;
  const Call& call;
  uint32_t number = 0;
  const ptx::PathSlice& slice;
  /// Whether what it stores may decide the path of a later call.
  bool feedsLaterPath = false;
};

struct Sampling {
  /// Empty if all blocks are to be timed.
  std::optional<Sample> sample;
  /// For the report: how it is sampled, or why work this large is not. Empty for small work.
  std::string account;
  /// `Options::proceed` ended the search for a sample.
  bool isInterrupted = false;
};

/// Executes a few blocks to learn what timing all would cost the host, and chooses a sample if that is more
/// than `budget` allows. It leaves the device's memory as it was. May throw Unsupported.
Sampling planSampling(const KernelLaunch::Setting& setting, const Candidate& candidate, uint64_t budget);

}  // namespace tilegauge::gpu
