#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "isa/numeric/float_format.h"

namespace tilegauge::numeric {

/// `encode` from an f32 that is not NaN to a narrower format, without a branch, so that a loop over it
/// vectorizes.
template <const FloatFormat& kTo>
uint32_t narrow(float value, Rounding rounding, Overflow overflow) {
  constexpr uint32_t kFraction = kF32.fractionBits;
  constexpr uint32_t kLargest = kTo.largest() >> kTo.paddingBits;
  constexpr uint32_t kInfinity = kF32.largest() + 1;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t negative = bits >> 31;
  const uint32_t magnitude = bits & (kF32.signBit() - 1);

  // The exponent is moved to the new bias. What does not fit below it shifts the significand right.
  const int32_t exponent = std::max(static_cast<int32_t>(magnitude >> kFraction), 1);
  const int32_t rebiased = exponent - kF32.bias() + kTo.bias();
  const uint32_t aligned = magnitude - ((exponent - std::max(rebiased, 1)) << kFraction);
  const uint32_t dropped = std::min(kFraction - kTo.fractionBits + std::max(1 - rebiased, 0), 31U);

  const uint32_t half = 1U << (dropped - 1);
  const bool isNearest = rounding == Rounding::NearestEven || rounding == Rounding::NearestAway;
  const bool isAway = negative != 0 ? rounding == Rounding::Down : rounding == Rounding::Up;
  const uint32_t tie = rounding == Rounding::NearestEven ? (aligned >> dropped) & 1 : 1;
  const uint32_t increment = isNearest ? half - 1 + tie : isAway ? 2 * half - 1 : 0;
  const uint32_t rounded = (aligned + increment) >> dropped;

  const bool mayOverflow = overflow == Overflow::Ieee && (isNearest || isAway || magnitude == kInfinity);
  return negative << (kTo.bits() - 1) | std::min(rounded, kLargest + (mayOverflow ? 1 : 0))
                                            << kTo.paddingBits;
}

}  // namespace tilegauge::numeric
