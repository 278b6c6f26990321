#pragma once

#include <cstddef>
#include <cstdint>

#include "models/gpu/engine/execution/access_checks.h"

// Moves values between registers and memory, and checks nothing.
namespace tilegauge::gpu {

void loadLanes(const Issue& issue, const Target& target);
/// These two return the lanes that altered memory.
ptx::LaneMask storeLanes(const Issue& issue, const Target& target, ChangedBytes& changed);
ptx::LaneMask combineLanes(const Issue& issue, const Target& target, ChangedBytes& changed);

/// Loads one value into all lanes of `to`, which is as wide as the step's result.
void broadcast(const Step& step, const std::byte* from, void* to);

void loadLane(const Issue& issue, uint32_t lane, const std::byte* from);
/// Returns the bytes that were altered.
uint32_t storeLane(const Issue& issue, uint32_t lane, std::byte* to);

}  // namespace tilegauge::gpu
