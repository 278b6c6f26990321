#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "isa/base/location.h"

namespace tilegauge::aie {

/// One entry of a workload's `kernels`: a cost, or the build flags that the IR does not show.
struct KernelSettings {
  std::optional<uint64_t> cycles;
  /// The stock kernel that it is, if its own name does not say.
  std::string like;
  /// The matrix instruction's m, k and n.
  std::optional<std::array<int64_t, 3>> mmul;
  bool bColumnMajor = false;
  bool cColumnMajor = false;
  /// bf16 products go through blocks of 8 values that share an exponent.
  bool bfp16 = false;
  /// The width of an element, for a kernel whose declaration may not show it.
  std::optional<uint32_t> bitWidth;
  Location location;
};

}  // namespace tilegauge::aie
