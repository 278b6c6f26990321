#include "isa/numeric/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tilegauge::numeric {
namespace {

constexpr uint64_t lowBits(uint32_t count) { return (uint64_t{1} << count) - 1; }

/// `exponent` is that of a normal double.
double powerOfTwo(int32_t exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kF64.bias()) << kF64.fractionBits);
}

/// NaN, where the format has no infinity.
uint64_t infinity(const FloatFormat& format) {
  return format.largest() + (uint64_t{1} << format.paddingBits);
}

uint64_t quietNan(const FloatFormat& format) {
  return infinity(format) | uint64_t{1} << (format.fractionBits + format.paddingBits - 1);
}

/// `rest` is what is cut off, as a fraction of the last place kept: its top bit is one half.
bool roundsAway(Rounding rounding, bool negative, uint64_t kept, uint64_t rest) {
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  switch (rounding) {
    case Rounding::NearestEven: return rest > kHalf - (kept & 1);
    case Rounding::NearestAway: return rest >= kHalf;
    case Rounding::TowardZero: return false;
    case Rounding::Down: return negative && rest != 0;
    case Rounding::Up: return !negative && rest != 0;
  }
  return false;
}

}  // namespace

double decode(const FloatFormat& format, uint64_t bits) {
  if (format == kF64) return std::bit_cast<double>(bits);
  const double sign = (bits & format.signBit()) != 0 ? -1 : 1;
  const uint64_t magnitude = (bits & (format.signBit() - 1)) >> format.paddingBits;
  const uint64_t fraction = magnitude & lowBits(format.fractionBits);
  if (magnitude << format.paddingBits > format.largest()) {
    using Limits = std::numeric_limits<double>;
    return std::copysign(fraction == 0 ? Limits::infinity() : Limits::quiet_NaN(), sign);
  }
  const auto exponent = static_cast<int32_t>(magnitude >> format.fractionBits);
  const uint64_t significand = exponent == 0 ? fraction : fraction | uint64_t{1} << format.fractionBits;
  return sign * static_cast<double>(significand) *
         powerOfTwo(std::max(exponent, 1) - format.bias() - static_cast<int32_t>(format.fractionBits));
}

uint64_t encode(const FloatFormat& format, double value, Rounding rounding, Overflow overflow) {
  const bool negative = std::signbit(value);
  const uint64_t sign = negative ? format.signBit() : 0;
  if (std::isnan(value)) return sign | quietNan(format);
  if (std::isinf(value)) return sign | (overflow == Overflow::Saturate ? format.largest() : infinity(format));

  const auto bits = std::bit_cast<uint64_t>(value);
  const auto exponent = static_cast<int32_t>((bits >> kF64.fractionBits) & lowBits(kF64.exponentBits));
  const uint64_t leading = exponent == 0 ? 0 : uint64_t{1} << kF64.fractionBits;
  return encodeScaled(format, negative, leading | (bits & lowBits(kF64.fractionBits)),
                      std::max(exponent, 1) - kF64.bias() - static_cast<int32_t>(kF64.fractionBits), rounding,
                      overflow);
}

uint64_t encodeScaled(const FloatFormat& format, bool negative, uint64_t significand, int32_t exponent,
                      Rounding rounding, Overflow overflow) {
  const uint64_t sign = negative ? format.signBit() : 0;
  if (significand == 0) return sign;

  const int32_t zeros = std::countl_zero(significand);
  significand <<= zeros;
  const int64_t biased = int64_t{exponent} + 63 - zeros + format.bias();
  const int64_t dropped = 63 - int64_t{format.fractionBits} + std::max<int64_t>(1 - biased, 0);
  uint64_t kept = dropped < 64 ? significand >> dropped : 0;
  const uint64_t rest = dropped <= 64 ? significand << (64 - dropped) : 1;
  kept += roundsAway(rounding, negative, kept, rest) ? 1 : 0;

  // The leading bit of a normal value, and any carry out of the fraction, add to the exponent field.
  const auto field = static_cast<uint64_t>(std::clamp<int64_t>(biased, 1, 1 << format.exponentBits) - 1);
  const uint64_t magnitude = ((field << format.fractionBits) + kept) << format.paddingBits;
  if (magnitude <= format.largest()) return sign | magnitude;
  const bool toInfinity = overflow == Overflow::Ieee && roundsAway(rounding, negative, 0, ~uint64_t{0});
  return sign | (toInfinity ? infinity(format) : format.largest());
}

double epsilon(const FloatFormat& format) { return powerOfTwo(-static_cast<int32_t>(format.fractionBits)); }

}  // namespace tilegauge::numeric
