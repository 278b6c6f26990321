#pragma once

#include "compiler-bridge/gpu/nvptx/math/exponential.h"

namespace tilegauge::device {

// (1 + 2x) exp(x^2) erfc(x) in powers of (x - 3) / (x + 3), the form of Shepherd and Laframboise (1981),
// interpolated at Chebyshev nodes from 0 to where erfc underflows: 10.1 for float, 27.3 for double.
// NOLINTBEGIN(modernize-avoid-c-arrays): the device has no <array>.
template <typename T>
inline constexpr T kScaledErfc[] = {
    0x1.40c522d7e4987p+0,  -0x1.15c084bb9e8ep-3,   -0x1.85a15c58aa3a2p-5,  0x1.098366a5b3e76p-3,
    -0x1.e88b803a4c9d5p-4, 0x1.17ca287813599p-4,   -0x1.8574c40abb1eap-6,  0x1.4b884e02fb2a3p-9,
    0x1.ef1bdc9097e32p-10, -0x1.98db48895895ap-11, -0x1.b9122b30303fcp-14, 0x1.065989623e022p-13,
    0x1.4c11dcc4579p-18,   -0x1.5129c347acffbp-16, -0x1.86b2e29c56f55p-21, 0x1.d0e37c6579c08p-19,
    0x1.76e0d1fde72e8p-22, -0x1.4497535bb4487p-21, -0x1.19a09eb46a2a6p-23, 0x1.8941f851689b1p-24,
    0x1.1a33442e07ed3p-25, -0x1.20d182cb7cca6p-27, -0x1.1ea071178c0c8p-28};
template <>
inline constexpr float kScaledErfc<float>[] = {0x1.40c524p+0,  -0x1.15c07cp-3, -0x1.85a8fp-5,  0x1.0981e6p-3,
                                               -0x1.e854a2p-4, 0x1.17ff1p-4,   -0x1.8975fcp-6, 0x1.22f192p-9,
                                               0x1.23a0f8p-9,  -0x1.61a816p-13};
// NOLINTEND(modernize-avoid-c-arrays)

template <typename T>
T erfcOfMagnitude(T x) {
  const T a = clamp<T>(abs(x), 0, pick<T>(10.2, 27.4));
  constexpr int kTerms = sizeof kScaledErfc<T> / sizeof(T);
  const T scaled =
      series<kTerms, [](int i) { return kScaledErfc<T>[i]; }>((a - 3) / (a + 3)) / fma<T>(2, a, 1);
  const T square = a * a;
  return exp(-square) * fma(-fma(a, a, -square), scaled, scaled);
}

template <typename T>
T erfc(T x) {
  const T tail = erfcOfMagnitude(x);
  return isNan(x) ? x : x < 0 ? 2 - tail : tail;
}

template <typename T>
T erf(T x) {
  if (abs(x) >= 1) return copySign(1 - erfcOfMagnitude(x), x);
  constexpr double kTwoOverSqrtPi = 1.1283791670955126;
  constexpr auto kTaylor = [](int i) {
    return kTwoOverSqrtPi * alternating(i) / (factorial(i) * (2 * i + 1));
  };
  return x * series<pick<T>(11, 19), kTaylor>(x * x);
}

}  // namespace tilegauge::device
