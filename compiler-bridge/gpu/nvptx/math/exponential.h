#pragma once

#include "compiler-bridge/gpu/nvptx/math/basics.h"

namespace tilegauge::device {

/// e^r - 1, for |r| <= ln(2) / 2.
template <typename T>
T expm1NearZero(T r) {
  return fma(r * r, series<pick<T>(6, 12), [](int i) { return 1 / factorial(i + 2); }>(r), r);
}

/// e^x is 2^exponent * (1 + mantissa). Past the range of T, so is the result.
template <typename T>
Split<T> splitExp(T x) {
  constexpr T kBeyond = pick<T>(110, 750);
  const T bounded = clamp(x, -kBeyond, kBeyond);
  const T k = roundEven(bounded * T(kLog2E));
  return {expm1NearZero(fma(-k, kLn2<T>.low, fma(-k, kLn2<T>.high, bounded))), static_cast<int>(k)};
}

inline double exp(double x) {
  const auto [mantissa, exponent] = splitExp(x);
  return isNan(x) ? x : scale(1 + mantissa, exponent);
}

inline float exp(float x) {
  constexpr Pair<float> kFactor = {0x1.715476p+0, 0x1.4ae0cp-26};
  const float power = x * kFactor.high;
  const float lost = fma(x, kFactor.low, fma(x, kFactor.high, -power));
  return ex2Approx(power) * clamp(fma(lost, kLn2<float>.high, 1.0F), 0.5F, 2.0F);
}

inline double exp2(double x) {
  const double bounded = clamp(x, -1100.0, 1100.0);
  const double k = roundEven(bounded);
  return isNan(x) ? x : scale(1 + expm1NearZero((bounded - k) * kLn2<double>.high), static_cast<int>(k));
}

inline float exp2(float x) { return ex2Approx(x); }

template <typename T>
T expm1(T x) {
  const auto [mantissa, exponent] = splitExp(clamp<T>(x, -64, kInfinity<T>));
  // Halved, so that the power of two is finite wherever the result is.
  const T half = powerOfTwo<T>((exponent > Format<T>::kBias ? Format<T>::kBias + 1 : exponent) - 1);
  const T result = exponent > Format<T>::kBias + 1 ? kInfinity<T> : 2 * fma(half, mantissa, half - T(0.5));
  return x == 0 || isNan(x) ? x : exponent == 0 ? mantissa : result;
}

/// e^|x| / 2, which is finite for longer than e^|x| is.
template <typename T>
T halfExp(T x) {
  const auto [mantissa, exponent] = splitExp(abs(x));
  return scale(1 + mantissa, exponent - 1);
}

template <typename T>
T sinh(T x) {
  if (abs(x) > 20) return copySign(halfExp(x), x);
  const T grown = expm1(abs(x));
  return copySign((grown + grown / (grown + 1)) / 2, x);
}

template <typename T>
T cosh(T x) {
  const T half = halfExp(x);
  return isNan(x) ? x : half + T(0.25) / half;
}

template <typename T>
T tanh(T x) {
  const auto [mantissa, exponent] = splitExp(2 * clamp<T>(abs(x), 0, 20));
  const T power = powerOfTwo<T>(exponent);
  const T grown = fma(power, mantissa, power - 1);
  return isNan(x) ? x : copySign(grown / (grown + 2), x);
}

}  // namespace tilegauge::device
