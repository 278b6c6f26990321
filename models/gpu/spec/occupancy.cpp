#include "models/gpu/spec/occupancy.h"

#include <algorithm>

#include "isa/ptx/lanes.h"

namespace tilegauge::gpu {
namespace {

/// A thread's registers are allocated in eights.
constexpr uint64_t kRegisterGranule = 8;

uint64_t roundUp(uint64_t value, uint64_t granule) { return (value + granule - 1) / granule * granule; }

uint64_t allocatedSharedBytes(const Spec& spec, uint64_t bytes) {
  return roundUp(bytes + spec.reservedSharedBytes, spec.sharedGranuleBytes);
}

uint64_t registersPerLane(const Spec& spec) {
  return spec.registersPerSm / kSchedulersPerSm / ptx::kWarpSize;
}

}  // namespace

uint32_t residentBlocks(const Spec& spec, const Footprint& block) {
  if (block.sharedBytes > spec.maxSharedBytesPerBlock) return 0;
  const uint64_t warpsByRegisters =
      kSchedulersPerSm * (registersPerLane(spec) / roundUp(std::max(block.registers, 1U), kRegisterGranule));
  uint64_t blocks = std::min<uint64_t>(warpsByRegisters, spec.maxWarpsPerSm) / block.warps;
  if (const uint64_t shared = allocatedSharedBytes(spec, block.sharedBytes); shared > 0) {
    blocks = std::min(blocks, uint64_t{spec.carveoutsKib.back()} * 1024 / shared);
  }
  return std::min<uint64_t>(blocks, spec.maxBlocksPerSm);
}

uint32_t mostRegisters(const Spec& spec, uint64_t warps) {
  const uint64_t most = registersPerLane(spec) / (roundUp(warps, kSchedulersPerSm) / kSchedulersPerSm);
  return std::min<uint64_t>(most - most % kRegisterGranule, spec.maxRegistersPerThread);
}

uint64_t l1Bytes(const Spec& spec, uint64_t sharedBytes, uint32_t blocks) {
  const uint64_t neededKib = roundUp(allocatedSharedBytes(spec, sharedBytes) * blocks, 1024) / 1024;
  const auto carveout = std::ranges::lower_bound(spec.carveoutsKib, neededKib);
  const uint64_t kib = carveout == spec.carveoutsKib.end() ? spec.carveoutsKib.back() : *carveout;
  return (spec.l1Kib - kib) * 1024;
}

}  // namespace tilegauge::gpu
