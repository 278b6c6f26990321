#pragma once

#include "compiler-bridge/gpu/nvptx/math/basics.h"

namespace tilegauge::device {

// NOLINTBEGIN(modernize-avoid-c-arrays): the device has no <array>.
/// The binary fraction of 2 / pi, after a word of zeros.
inline constexpr U64 kTwoOverPi[] = {0,
                                     0xa2f9836e4e441529,
                                     0xfc2757d1f534ddc0,
                                     0xdb6295993c439041,
                                     0xfe5163abdebbc561,
                                     0xb7246e3a424dd2e0,
                                     0x06492eea09d1921c,
                                     0xfe1deb1cb129a73e,
                                     0xe88235f52ebb4484,
                                     0xe99c7026b45f7e41,
                                     0x3991d639835339f4,
                                     0x9c845f8bbdf9283b,
                                     0x1ff897ffde05980f,
                                     0xef2f118b5a0a6d1f,
                                     0x6d367ecf27cb09b7,
                                     0x4f463f669e5fea2d,
                                     0x7527bac7ebe5f17b,
                                     0x3d0739f78a5292ea,
                                     0x6bfb5fb11f8d5d08,
                                     0x56033046fc7b6bab};

/// pi / 2 as a sum.
template <typename T>
inline constexpr T kHalfPi[3] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
template <>
inline constexpr float kHalfPi<float>[3] = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
// NOLINTEND(modernize-avoid-c-arrays)

/// quadrant * pi / 2 + rest, with |rest| <= pi / 4.
template <typename T>
struct Angle {
  T rest;
  unsigned quadrant;
};

/// Payne and Hanek's reduction, for a finite x >= 2^16: only 192 bits of 2 / pi matter at any one exponent.
inline Angle<double> reduceLarge(double x) {
  using U128 = unsigned __int128;
  constexpr U64 kLeadingOne = U64{1} << Format<double>::kFractionBits;
  const U64 mantissa = (bitsOf(x) & (kLeadingOne - 1)) | kLeadingOne;
  const int exponent = static_cast<int>(bitsOf(x) >> Format<double>::kFractionBits) - Format<double>::kBias;
  const unsigned firstBit = exponent - Format<double>::kFractionBits + 62;
  const auto window = [&](unsigned word) {
    const U64* at = kTwoOverPi + firstBit / 64 + word;
    return at[0] << (firstBit % 64) | at[1] >> 1 >> (63 - firstBit % 64);
  };
  const U128 turns =
      (U128{mantissa * window(0)} << 64) + U128{mantissa} * window(1) + (U128{mantissa} * window(2) >> 64);
  const auto high = static_cast<I64>(turns >> 62);
  const double fraction =
      fma(static_cast<double>(static_cast<U64>(turns) << 2), 0x1p-64, static_cast<double>(high));
  return {fraction * (kPi * 0x1p-65), static_cast<unsigned>(turns >> 126) + (high < 0 ? 1 : 0)};
}

/// For x >= 0.
template <typename T>
Angle<T> reduce(T x) {
  if (x >= pick<T>(0x1p16F, 0x1p30F) && isFinite(x)) [[unlikely]] {
    const Angle<double> angle = reduceLarge(x);
    return {static_cast<T>(angle.rest), angle.quadrant};
  }
  const T k = roundEven(clamp<T>(x * T(2 / kPi), 0, 0x1p30));
  const T rest = fma(-k, kHalfPi<T>[2], fma(-k, kHalfPi<T>[1], fma(-k, kHalfPi<T>[0], x)));
  return {isFinite(x) ? rest : kNan<T>, static_cast<unsigned>(k)};
}

template <typename T>
T sinNearZero(T r) {
  return fma(r * r * r,
             series<pick<T>(4, 8), [](int i) { return -alternating(i) / factorial(2 * i + 3); }>(r * r), r);
}

template <typename T>
T cosNearZero(T r) {
  return series<pick<T>(6, 9), [](int i) { return alternating(i) / factorial(2 * i); }>(r * r);
}

template <typename T>
T sinOf(Angle<T> angle) {
  const T value = angle.quadrant % 2 == 0 ? sinNearZero(angle.rest) : cosNearZero(angle.rest);
  return angle.quadrant % 4 < 2 ? value : -value;
}

template <typename T>
T sin(T x) {
  return copySign<T>(1, x) * sinOf(reduce(abs(x)));
}

template <typename T>
T cos(T x) {
  const auto [rest, quadrant] = reduce(abs(x));
  return sinOf<T>({rest, quadrant + 1});
}

template <typename T>
T tan(T x) {
  const auto [rest, quadrant] = reduce(abs(x));
  const T sine = sinNearZero(rest);
  const T cosine = cosNearZero(rest);
  const bool isEven = quadrant % 2 == 0;
  return copySign<T>(1, x) * ((isEven ? sine : -cosine) / (isEven ? cosine : sine));
}

/// For t in [0, 1].
template <typename T>
T atanUpToOne(T t) {
  const bool isFar = t > T(0.5);
  const T r = isFar ? (t - 1) / (t + 1) : t;
  const T near =
      fma(r * r * r, series<pick<T>(10, 24), [](int i) { return -alternating(i) / (2 * i + 3); }>(r * r), r);
  return isFar ? kHalfPi<T>[0] / 2 + (near + kHalfPi<T>[1] / 2) : near;
}

template <typename T>
T atan2(T y, T x) {
  if (isNan(x) || isNan(y)) return x + y;
  const bool isSteep = abs(y) > abs(x);
  const T slope = abs((isSteep ? x : y) / (isSteep ? y : x));
  // The quotient of two zeros or of two infinities is no number.
  T angle = atanUpToOne<T>(isNan(slope) ? (y == 0 ? 0 : 1) : slope);
  if (isSteep) angle = kHalfPi<T>[0] - (angle - kHalfPi<T>[1]);
  if (copySign<T>(1, x) < 0) angle = 2 * kHalfPi<T>[0] - (angle - 2 * kHalfPi<T>[1]);
  return copySign(angle, y);
}

template <typename T>
T atan(T x) {
  return atan2<T>(x, 1);
}

template <typename T>
T asin(T x) {
  return atan2(x, sqrt(fma<T>(-x, x, 1)));
}

template <typename T>
T acos(T x) {
  return atan2(sqrt(fma<T>(-x, x, 1)), x);
}

}  // namespace tilegauge::device
