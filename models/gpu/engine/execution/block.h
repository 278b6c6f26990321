#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/gpu/engine/execution/barrier.h"
#include "models/gpu/engine/execution/origin.h"
#include "models/gpu/engine/execution/region.h"
#include "models/gpu/engine/execution/warp.h"
#include "models/gpu/engine/trace.h"

namespace tilegauge::gpu {

class KernelLaunch;

/// A resident block. When it retires, the next one takes over its memory.
class Block final : public BlockSource {
 public:
  Block(KernelLaunch& launch, uint32_t seat);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(uint64_t linearIndex, uint32_t onSm, Waker& timing);
  WarpState advance(uint32_t warp, sim::Cycle now, bool inOrder, Trace& trace) override;

  /// Returns the new time, which is later than that of every access so far.
  uint32_t tick();
  uint32_t addOrigin(const Origin& origin);

  KernelLaunch& launch;
  /// Distinct among the blocks that are resident.
  uint32_t seat;
  uint64_t index = 0;
  uint32_t sm = 0;
  Waker* waker = nullptr;
  std::vector<Warp> warps;
  uint32_t liveWarps = 0;
  /// One for each array of the launch's SharedLayout.
  std::vector<Region> shared;
  std::array<Barrier, kBarriers> barriers;

  uint32_t time = 0;
  uint32_t floor = 0;
  /// What was released to this block, by the address of the flag or lock that carries it.
  std::unordered_map<uint64_t, sim::Clock> released;
  /// The first is nobody's.
  std::vector<Origin> origins;
  /// The sum of its warps'.
  uint64_t changes = 0;

 private:
  std::unordered_map<uint64_t, uint32_t> latestOrigins_;
};

inline void noteChange(Warp& warp) {
  ++warp.changes;
  ++warp.block.changes;
}

}  // namespace tilegauge::gpu
