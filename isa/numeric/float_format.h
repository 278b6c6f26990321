#pragma once

#include <cstdint>

namespace tilegauge::numeric {

/// A binary floating-point format with subnormals and the usual bias.
struct FloatFormat {
  uint32_t exponentBits = 0;
  uint32_t fractionBits = 0;
  /// Zero bits below the fraction: tf32 is kept in the layout of an f32.
  uint32_t paddingBits = 0;
  /// Without infinities the top exponent holds numbers, and only the fraction of all ones is NaN.
  bool hasInfinity = true;

  constexpr uint32_t bits() const { return 1 + exponentBits + fractionBits + paddingBits; }
  constexpr int32_t bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr uint64_t signBit() const { return uint64_t{1} << (bits() - 1); }
  /// The bits of the largest finite value.
  constexpr uint64_t largest() const {
    const uint64_t ones = (uint64_t{1} << (exponentBits + fractionBits)) - 1;
    return (ones - (hasInfinity ? uint64_t{1} << fractionBits : 1)) << paddingBits;
  }
  constexpr bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat kF16{5, 10};
inline constexpr FloatFormat kBF16{8, 7};
inline constexpr FloatFormat kTF32{8, 10, 13};
inline constexpr FloatFormat kF32{8, 23};
inline constexpr FloatFormat kF64{11, 52};
inline constexpr FloatFormat kE4M3{4, 3, 0, false};
inline constexpr FloatFormat kE5M2{5, 2};

enum class Rounding : uint8_t { NearestEven, TowardZero, Down, Up, NearestAway };

enum class Overflow : uint8_t {
  /// As IEEE 754 says for the rounding. A format without infinities gives NaN in their place.
  Ieee,
  /// The largest finite value, for an infinity too.
  Saturate,
};

/// Exact. Bits above the format, and its padding, are ignored.
double decode(const FloatFormat& format, uint64_t bits);

/// Rounds once. A NaN becomes the format's quiet NaN of the same sign.
uint64_t encode(const FloatFormat& format, double value, Rounding rounding = Rounding::NearestEven,
                Overflow overflow = Overflow::Ieee);

/// Rounds `significand * 2^exponent` once, for values that a double cannot hold, such as 64-bit integers.
uint64_t encodeScaled(const FloatFormat& format, bool negative, uint64_t significand, int32_t exponent,
                      Rounding rounding = Rounding::NearestEven, Overflow overflow = Overflow::Ieee);

/// The distance from 1 to the next larger value.
double epsilon(const FloatFormat& format);

}  // namespace tilegauge::numeric
