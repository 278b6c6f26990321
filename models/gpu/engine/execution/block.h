#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/gpu/engine/execution/async/mbarrier.h"
#include "models/gpu/engine/execution/barrier.h"
#include "models/gpu/engine/execution/cluster/cluster.h"
#include "models/gpu/engine/execution/cluster/tenancy.h"
#include "models/gpu/engine/execution/matrix/warpgroup.h"
#include "models/gpu/engine/execution/origin.h"
#include "models/gpu/engine/execution/region.h"
#include "models/gpu/engine/execution/warp.h"
#include "models/gpu/engine/trace.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

class KernelLaunch;

/// A resident block. When it retires, the next one takes over its memory.
class alignas(sim::kHostLineBytes) Block final : public BlockSource {
 public:
  Block(KernelLaunch& launch, uint32_t seat);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(uint64_t linearIndex, uint32_t onSm, Waker& timing, Cluster& within);
  WarpState advance(uint32_t warp, sim::Cycle now, bool inOrder, Trace& trace) override;
  void warm(uint32_t warp) const override;

  /// Returns the new time, which is later than that of every access so far.
  uint32_t tick();
  uint32_t addOrigin(Origin origin);
  const Origin& origin(uint32_t id) const { return cluster->origins[id]; }
  /// The last of the warp's threads has exited.
  void dismiss(Warp& warp);

  // What every instruction may use comes first, and shares a line of the host's cache.
  KernelLaunch& launch;
  std::vector<Warp> warps;
  uint64_t index = 0;
  /// The sum of its warps'.
  uint64_t changes = 0;
  uint32_t time = 0;
  uint32_t floor = 0;

  uint32_t liveWarps = 0;
  /// A bit for each barrier that a warp has arrived at.
  uint32_t busyBarriers = 0;
  Waker* waker = nullptr;
  Cluster* cluster = nullptr;
  /// One for each array of the launch's SharedLayout.
  std::vector<Region> shared;
  /// Distinct among the blocks that are resident.
  uint32_t seat;
  uint32_t sm = 0;
  uint32_t rank = 0;
  /// What warps have given up with `setmaxnreg`, in registers for one thread of each.
  uint32_t spareRegisters = 0;
  /// What was released to this block, by the address of the flag or lock that carries it.
  std::unordered_map<uint64_t, sim::Clock> released;
  std::array<Barrier, kBarriers> barriers;
  /// By shared address.
  std::unordered_map<uint32_t, MBarrier> mbarriers;
  std::vector<Warpgroup> warpgroups;
  Tenancy tenancy{*this};

 private:
  void startAsynchrony();
};

/// Each block has shared memory of its own, at the same addresses.
inline uint64_t uniqueAddress(const Region& region) {
  if (region.owner == nullptr) return region.address;
  return uint64_t{1} << 63 | region.owner->index << 32 | static_cast<uint32_t>(region.address);
}

inline void noteChange(Warp& warp) {
  ++warp.changes;
  ++warp.block.changes;
}

}  // namespace tilegauge::gpu
