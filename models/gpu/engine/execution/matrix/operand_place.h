#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/matrix/descriptor.h"
#include "models/gpu/engine/execution/async/flight_log.h"

namespace tilegauge::gpu {

/// Where one warp's share of an operand of `wgmma` lies in shared memory.
struct OperandPlace {
  /// The shared address of its first byte, and the bytes from there to its end.
  uint32_t lowest = 0;
  uint32_t extent = 0;
  /// Those of `ptx::operandRows`, counted from `lowest`.
  std::vector<uint32_t> rows;

  /// The rows' chunks, in an array where `lowest` is at this offset.
  const std::vector<Patch>& patchesAt(uint64_t offset);

 private:
  uint64_t offset_ = 0;
  std::vector<Patch> patches_;
};

/// A kernel has few descriptors, which every block and trip repeats, so their places are worked out once. The
/// result holds until the next one of its role is asked for.
OperandPlace& placeOfOperand(const ptx::MatrixForm& form, ptx::MatrixRole role, uint64_t descriptor,
                             uint32_t warp);

}  // namespace tilegauge::gpu
