#pragma once

#include <cstdint>

#include "models/gpu/engine/execution/frame.h"

namespace tilegauge::gpu {

/// An argument, parameter or result of a call: a register, a constant or a variable of the frame.
struct Parcel {
  Frame& frame;
  Operand operand;

  /// Its first 8 bytes at most.
  uint64_t read(uint32_t lane) const;
  Undefined undefined(uint32_t lane) const;
  void write(uint32_t lane, uint64_t value, Undefined undefined = {}) const;
};

/// Undefined bytes stay undefined.
void copyParcel(const Parcel& from, const Parcel& to, ptx::LaneMask lanes);

}  // namespace tilegauge::gpu
