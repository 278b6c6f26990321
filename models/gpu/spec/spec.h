#pragma once

#include <cstdint>
#include <string>

#include "isa/base/machine.h"

namespace tilegauge::gpu {

/// The parameters of one GPU.
struct Spec {
  std::string name;
  /// 90 for compute capability 9.0.
  uint32_t computeCapability = 0;
  double clockMhz = 0;
  uint32_t smCount = 0;
  uint32_t maxWarpsPerSm = 0;
  uint32_t maxThreadsPerBlock = 0;
  uint32_t registersPerSm = 0;
  uint32_t maxRegistersPerThread = 0;
  /// Without opting in, and with.
  uint64_t maxStaticSharedBytes = 0;
  uint64_t maxSharedBytesPerBlock = 0;
  uint64_t memoryBytes = 0;
};

/// Throws InputError for a parameter that is missing, unknown or out of range.
Spec readSpec(const Machine& machine);

}  // namespace tilegauge::gpu
