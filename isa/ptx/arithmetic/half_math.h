#pragma once

#include <cmath>

#include "isa/ptx/arithmetic/float_bits.h"

// Correctly rounded f16 and bf16 arithmetic. An f32 has more than twice their digits, so a sum or a product
// may be rounded twice. A fused one may not, and is first rounded to odd, which keeps what was lost in the
// last bit.

namespace tilegauge::ptx {

template <class H>
H toHalf(float value) {
  return canonical(H::nearest(value));
}

/// Of the two neighbours of `nearest + error`, the one with an odd last bit.
template <class T>
T roundToOdd(T nearest, T error) {
  const Raw<T> towardZero = raw(nearest) - (isNegative(nearest) != isNegative(error) ? 1 : 0);
  return choose(std::abs(error) > 0, fromRaw<T>(towardZero | 1), nearest);
}

/// The error is Knuth's TwoSum.
template <class T>
T sumToOdd(T a, T b) {
  const T sum = a + b;
  const T part = sum - a;
  return roundToOdd(sum, (a - (sum - part)) + (b - part));
}

inline float narrowToOdd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = value - nearest;
  return roundToOdd(nearest, error > 0 ? 1.0F : error < 0 ? -1.0F : 0.0F);
}

template <class H>
H addHalf(H a, H b) {
  return toHalf<H>(a.value() + b.value());
}

template <class H>
H subHalf(H a, H b) {
  return toHalf<H>(a.value() - b.value());
}

template <class H>
H mulHalf(H a, H b) {
  return toHalf<H>(a.value() * b.value());
}

inline F16 fmaF16(F16 a, F16 b, F16 c) { return toHalf<F16>(sumToOdd(a.value() * b.value(), c.value())); }

/// The product may leave the range of an f32.
inline BF16 fmaBF16(BF16 a, BF16 b, BF16 c) {
  return toHalf<BF16>(narrowToOdd(sumToOdd<double>(double{a.value()} * b.value(), c.value())));
}

}  // namespace tilegauge::ptx
