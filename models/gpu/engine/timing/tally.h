#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/gpu/engine/timing/memory_system.h"
#include "models/gpu/engine/timing/reason.h"
#include "models/gpu/spec/launch_plan.h"

namespace tilegauge::gpu {

/// What all SMs did in one launch.
struct Tally {
  /// Summed over the schedulers. Issue stays 0 here: it is `issued`.
  std::array<uint64_t, kReasonNames.size()> stalls = {};
  uint64_t issued = 0;
  /// For each operation, its issue slots and the cycles that passed before them.
  std::vector<uint64_t> opCycles;
  /// For each segment, the lanes that ran it.
  std::vector<uint64_t> segmentLanes;
  /// Passes through the banks.
  uint64_t sharedPasses = 0;
  uint64_t l1Passes = 0;
  uint64_t l1ReadSectors = 0;
  uint64_t l1MissedSectors = 0;
};

/// The launch took `cycles`, of which the first `launchCycles` passed before any block.
sim::Profile makeProfile(const Spec& spec, const LaunchPlan& plan, const Tally& tally,
                         const MemoryTraffic& traffic, Cycle launchCycles, Cycle cycles);

}  // namespace tilegauge::gpu
