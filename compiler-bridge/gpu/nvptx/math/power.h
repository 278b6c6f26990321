#pragma once

#include "compiler-bridge/gpu/nvptx/math/exponential.h"
#include "compiler-bridge/gpu/nvptx/math/logarithm.h"

namespace tilegauge::device {

/// For |a| >= |b|, or a == 0.
inline Pair<double> exactSum(double a, double b) { return {a + b, b - ((a + b) - a)}; }

inline Pair<double> product(Pair<double> a, Pair<double> b) {
  const double high = a.high * b.high;
  return {high, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -high)))};
}

/// For |a| >= |b|, or a == 0.
inline Pair<double> sum(Pair<double> a, Pair<double> b) {
  const auto [high, low] = exactSum(a.high, b.high);
  return exactSum(high, low + a.low + b.low);
}

/// log(x) to about 64 bits, for a finite x > 0.
inline Pair<double> preciseLog(double x) {
  constexpr Pair<double> kTwoThirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  const auto [m, exponent] = split(x, kSqrtHalf);
  const Pair<double> divisor = exactSum(2, m - 1);
  const double quotient = (m - 1) / divisor.high;
  const double remainder = fma(-quotient, divisor.low, fma(-quotient, divisor.high, m - 1));
  const Pair<double> s = {quotient, remainder / divisor.high};
  const Pair<double> square = product(s, s);
  const double tail = square.high * series<11, [](int i) { return 2.0 / (2 * i + 5); }>(square.high);
  const Pair<double> ofMantissa =
      sum({2 * s.high, 2 * s.low}, product(product(square, s), sum(kTwoThirds, {tail, 0})));
  return sum(product({static_cast<double>(exponent), 0}, kLn2<double>), ofMantissa);
}

/// For a finite x > 0.
inline double powOfPositive(double x, double y) {
  const Pair<double> power = product(preciseLog(x), {y, 0});
  return exp(power.high) * clamp(1 + power.low, 0.5, 2.0);
}

inline float powOfPositive(float x, float y) { return static_cast<float>(exp(y * log<double>(x))); }

template <typename T>
T pow(T x, T y) {
  if (y == 2) return x * x;
  if (y == 0 || x == 1) return 1;
  if (isNan(x) || isNan(y)) return x + y;
  const bool isWhole = trunc(y) == y;
  const bool isOdd = isWhole && trunc(y / 2) != y / 2;
  const T a = abs(x);
  T magnitude = 1;
  if (a == 0 || a == kInfinity<T>) {
    magnitude = (a == 0) == (y < 0) ? kInfinity<T> : 0;
  } else if (x < 0 && !isWhole) {
    return kNan<T>;
  } else if (a != 1) {
    magnitude = powOfPositive(a, y);
  }
  return isOdd ? copySign(magnitude, x) : magnitude;
}

/// As `math.ipowi`: the result wraps, and a negative power is the truncated quotient.
inline I64 ipow(I64 base, I64 power) {
  if (power < 0) return base == 1 || base == -1 ? (power % 2 == 0 ? 1 : base) : 0;
  U64 result = 1;
  for (U64 factor = base; power != 0; power >>= 1, factor *= factor) {
    if (power % 2 != 0) result *= factor;
  }
  return static_cast<I64>(result);
}

template <typename T>
T cbrt(T x) {
  if (x == 0 || !isFinite(x)) return x + x;
  const auto [mantissa, exponent] = split<T>(abs(x), 1);
  const int third = exponent / 3;
  const T reduced = mantissa * powerOfTwo<T>(exponent - 3 * third);
  T root = ex2Approx(log2(static_cast<float>(reduced)) * (1.0F / 3));
  for (int step = 0; step < pick<T>(1, 2); ++step)
    root -= fma(root * root, root, -reduced) / (3 * root * root);
  return copySign(root * powerOfTwo<T>(third), x);
}

inline float rsqrt(float x) { return rsqrtApprox(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

/// Exact: long division, with as many bits a step as a quotient holds.
template <typename T>
T fmod(T x, T y) {
  if (!isFinite(x) || y == 0 || isNan(y)) return kNan<T>;
  constexpr int kStep = Format<T>::kFractionBits - 2;
  T rest = abs(x);
  while (rest >= abs(y)) {
    const auto [mantissa, exponent] = split<T>(abs(y), 1);
    const int wanted = split<T>(rest, 1).exponent - kStep;
    const T divisor = wanted > exponent ? scale(mantissa, wanted) : abs(y);
    rest = fma(-trunc(rest / divisor), divisor, rest);
    if (rest < 0) rest += divisor;
  }
  return copySign(rest, x);
}

}  // namespace tilegauge::device
