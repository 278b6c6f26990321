#pragma once

#include <cstddef>
#include <cstdint>

#include "models/gpu/engine/execution/access_checks.h"

// Moves values between registers and memory, and checks nothing.
namespace tilegauge::gpu {

void loadLanes(const Issue& issue, const Target& target);
/// Returns the lanes that altered memory.
ptx::LaneMask storeLanes(const Issue& issue, const Target& target, ChangedBytes& changed);

void loadLane(const Issue& issue, uint32_t lane, const std::byte* from);
/// These two return the bytes that were altered.
uint32_t storeLane(const Issue& issue, uint32_t lane, std::byte* to);
uint32_t combineLane(const Issue& issue, uint32_t lane, std::byte* at, ptx::AtomicFunction combine);

}  // namespace tilegauge::gpu
