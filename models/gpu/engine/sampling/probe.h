#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

/// Executes single clusters of a launch without timing them, to learn what they cost and which lines they
/// touch. A lone block counts as a cluster.
class Probe {
 public:
  /// Is told of each line, with whether the access only writes it. Returns whether to go on.
  using Observer = std::function<bool(LineAccess line, bool isStore)>;

  struct Result {
    /// What timing it would cost the host, in machine instructions or the like of them.
    uint64_t cost = 0;
    /// It faulted, or nothing in it could move.
    bool hasFailed = false;
  };

  /// Nothing else may use the launch.
  explicit Probe(KernelLaunch& launch);

  /// Throws sim::Interrupted if the launch's `Options::proceed` says no.
  Result run(uint64_t cluster, const Observer& observe, uint64_t mostCost = ~uint64_t{0});
  /// So far, in the run that is calling its observer.
  uint64_t cost() const { return result_.cost; }

 private:
  struct Resident final : Waker {
    void wake(uint32_t warp, sim::Cycle /*now*/) override { canRun[warp] = true; }

    BlockSource* source = nullptr;
    std::vector<bool> canRun;
  };

  /// These return whether to go on.
  bool advance(Resident& block, uint32_t warp, const Observer& observe);
  bool report(const Observer& observe);

  KernelLaunch& launch_;
  /// For each segment, whether each of its accesses is a store.
  std::vector<std::vector<bool>> stores_;
  std::vector<Resident> blocks_;
  Trace trace_;
  Result result_;
  uint32_t liveWarps_ = 0;
  uint64_t stretches_ = 0;
};

}  // namespace tilegauge::gpu
