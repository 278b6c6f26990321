#pragma once

#include <cstdint>
#include <optional>

#include "models/gpu/engine/execution/ordering.h"

namespace tilegauge::gpu {

struct Path;

inline constexpr uint32_t kBarriers = 16;

/// One of a block's named barriers. It counts whole warps, as the hardware does.
struct Barrier {
  /// Bit i for warp i. Those that arrived with `bar.arrive` do not wait.
  uint32_t waiting = 0;
  uint32_t arrivals = 0;
  /// In threads; if absent, all that have not exited.
  std::optional<uint32_t> expected;
  uint32_t voters = 0;
  uint32_t ayes = 0;
  /// What the warps that did not wait have brought.
  Knowledge brought;
};

/// The barrier that a path in the state AtBarrier names.
uint32_t barrierOf(const Warp& warp, const Path& path);

/// The warp arrives if all its live lanes are at one barrier. Returns whether it did.
bool arriveAtBarrier(Warp& warp);

/// A warp's exit may be all that a barrier was waiting for.
void releaseCompleteBarriers(Block& block);

}  // namespace tilegauge::gpu
