#pragma once

#include <bit>
#include <cstdint>

#include "isa/numeric/float_format.h"

// The fast paths between f32 and the 16-bit formats. They have no branch, so a loop over them vectorizes.

namespace tilegauge::numeric {

struct F16 {
  static constexpr FloatFormat kFormat = kF16;
  uint16_t bits;

  /// Ties go to even. A NaN stays one.
  static F16 nearest(float value) { return {std::bit_cast<uint16_t>(static_cast<_Float16>(value))}; }
  float value() const { return static_cast<float>(std::bit_cast<_Float16>(bits)); }
};

struct BF16 {
  static constexpr FloatFormat kFormat = kBF16;
  uint16_t bits;

  /// Ties go to even. A NaN stays one.
  static BF16 nearest(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = wide + 0x7FFF + ((wide >> 16) & 1);
    return {static_cast<uint16_t>((__builtin_isnan(value) ? wide | 0x00400000 : rounded) >> 16)};
  }
  float value() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace tilegauge::numeric
