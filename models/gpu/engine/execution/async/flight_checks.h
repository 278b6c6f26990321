#pragma once

#include <cstdint>

#include "models/gpu/engine/execution/region.h"
#include "models/gpu/engine/execution/warp.h"

// Holds an access, ordinary or not, against the copies and products that may still be using its bytes.
namespace tilegauge::gpu {

/// Whether all these lanes plainly know that every flight of the patch has completed. Those that the
/// whole block knows of may be dropped.
bool haveLanded(Warp& warp, ptx::LaneMask lanes, FlightCells& cells, Patch patch);
/// The same for the bytes from `begin` up to `end`. False too if they are too many for a quick answer.
bool haveLanded(Warp& warp, ptx::LaneMask lanes, FlightCells& cells, uint64_t begin, uint64_t end);

/// A flight that the lane does not know to have completed, or nobody's. The access is aligned to its size.
Flight findFlight(Warp& warp, uint32_t lane, const FlightCells& cells, uint64_t offset, uint32_t size);

/// One lane's write to an array that has flights.
struct Overwrite {
  uint32_t lane = 0;
  uint64_t offset = 0;
  uint32_t size = 0;
  bool alters = true;
  bool isAtomic = false;
};

/// Reports a write to bytes that are still being written or read.
void checkOverwrite(const Issue& issue, Region& region, const Overwrite& write);

}  // namespace tilegauge::gpu
