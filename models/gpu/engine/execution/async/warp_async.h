#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <vector>

#include "isa/ptx/lanes.h"
#include "models/gpu/engine/execution/async/flight.h"

namespace tilegauge::gpu {

/// The groups of copies that the lanes of a warp have committed and not yet waited for.
class CopyGroups {
 public:
  using Completed = std::function<void(ptx::LaneMask lanes, uint32_t time)>;

  /// The group holds what those lanes issued before `time`.
  void commit(ptx::LaneMask lanes, uint32_t time);
  /// Completes all but the latest `pending` groups of each lane, and says up to what time.
  void await(ptx::LaneMask lanes, uint32_t pending, const Completed& completed);

 private:
  struct Group {
    ptx::LaneMask lanes = 0;
    uint32_t time = 0;
  };

  std::vector<Group> groups_;
};

/// What only the warps of a kernel with asynchronous instructions or clusters have.
struct WarpAsync {
  /// By Channel::Kind.
  std::array<CopyGroups, 3> copies;
  LandedCache landed;

  /// Groups of `wgmma`, counted from 1.
  uint32_t committedProducts = 0;
  uint32_t awaitedProducts = 0;
  /// The group that has the latest `wgmma`.
  uint32_t latestProducts = 0;
  /// By their slots, of which many share a bit: the registers that a product has ever held.
  std::bitset<1024> everHeld;

  /// Lanes that have arrived in this round of the cluster's barrier.
  ptx::LaneMask inClusterRound = 0;
  /// Lanes whose round is over, and that have yet to wait for it.
  ptx::LaneMask releasedByCluster = 0;
  /// For each thread, as `setmaxnreg` leaves it.
  uint32_t registers = 0;
};

inline constexpr uint32_t kWarpgroupWarps = 4;

constexpr uint32_t warpgroupOf(uint32_t warp) { return warp / kWarpgroupWarps; }

}  // namespace tilegauge::gpu
