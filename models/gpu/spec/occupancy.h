#pragma once

#include <cstdint>

#include "models/gpu/spec/spec.h"

namespace tilegauge::gpu {

/// What one block takes of an SM.
struct Footprint {
  uint32_t warps = 1;
  /// For each thread.
  uint32_t registers = 1;
  /// Static and dynamic.
  uint64_t sharedBytes = 0;
};

/// The blocks that an SM holds at once: 0 if not even one fits.
uint32_t residentBlocks(const Spec& spec, const Footprint& block);

/// The most registers for each thread with which this many warps fit an SM.
uint32_t mostRegisters(const Spec& spec, uint64_t warps);

/// What is left to L1 by the smallest carve-out that holds this many blocks.
uint64_t l1Bytes(const Spec& spec, uint64_t sharedBytes, uint32_t blocks);

}  // namespace tilegauge::gpu
