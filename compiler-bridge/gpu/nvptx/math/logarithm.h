#pragma once

#include "compiler-bridge/gpu/nvptx/math/basics.h"

namespace tilegauge::device {

inline constexpr double kSqrtHalf = 0.7071067811865476;

/// For m in [sqrt(1/2), sqrt(2)): the series of 2 atanh(s), arranged so that its exact first term leads.
template <typename T>
T logNearOne(T m) {
  const T f = m - 1;
  const T s = f / (2 + f);
  const T tail = s * s * series<pick<T>(4, 10), [](int i) { return 2.0 / (2 * i + 3); }>(s * s);
  return fma(s, tail - f, f);
}

/// exponent * perExponent + log(mantissa) * perLog, and the special values that all logarithms share.
template <typename T>
T logScaled(T x, Pair<T> perExponent, T perLog) {
  const auto [mantissa, exponent] = split(x, T(kSqrtHalf));
  const T result =
      fma(T(exponent), perExponent.high, fma(T(exponent), perExponent.low, logNearOne(mantissa) * perLog));
  if (x > 0) return x == kInfinity<T> ? x : result;
  return x == 0 ? -kInfinity<T> : kNan<T>;
}

template <typename T>
T log(T x) {
  return logScaled<T>(x, kLn2<T>, 1);
}

template <typename T>
T log2(T x) {
  return logScaled<T>(x, {1, 0}, kLog2E);
}

template <typename T>
T log10(T x) {
  constexpr double kLog10Of2 = 0.3010299956639812;
  constexpr double kLog10OfE = 0.4342944819032518;
  return logScaled<T>(x, {T(kLog10Of2), T(kLog10Of2 - T(kLog10Of2))}, kLog10OfE);
}

template <typename T>
T log1p(T x) {
  const T sum = 1 + x;
  if (sum == 1) return x;
  return sum > 0 && isFinite(sum) ? log(sum) + (x - (sum - 1)) / sum : log(sum);
}

/// Beyond this, x * x + 1 is x * x.
inline constexpr double kHuge = 1e9;

template <typename T>
T asinh(T x) {
  const T a = abs(x);
  return copySign(a > T(kHuge) ? log(a) + kLn2<T>.high : log1p(a + a * a / (1 + sqrt(fma<T>(a, a, 1)))), x);
}

template <typename T>
T acosh(T x) {
  if (x > T(kHuge)) return log(x) + kLn2<T>.high;
  const T above = x - 1;
  return x < 1 ? kNan<T> : log1p(above + sqrt(fma(above, above, 2 * above)));
}

template <typename T>
T atanh(T x) {
  const T a = abs(x);
  return a > 1 ? kNan<T> : copySign(log1p(2 * a / (1 - a)) / 2, x);
}

}  // namespace tilegauge::device
