#pragma once

#include <algorithm>
#include <type_traits>

#include "isa/numeric/half.h"
#include "isa/ptx/arithmetic/lanewise.h"

// What the four float types share. T is F16, BF16, float or double.

namespace tilegauge::ptx {

using numeric::BF16;
using numeric::F16;

template <class T>
inline constexpr numeric::FloatFormat kFormat = T::kFormat;
template <>
inline constexpr numeric::FloatFormat kFormat<float> = numeric::kF32;
template <>
inline constexpr numeric::FloatFormat kFormat<double> = numeric::kF64;

template <class T>
inline constexpr Raw<T> kSign = kFormat<T>.signBit();
template <class T>
inline constexpr Raw<T> kInfinity = kFormat<T>.largest() + 1;
template <class T>
inline constexpr Raw<T> kSmallestNormal = uint64_t{1} << kFormat<T>.fractionBits;
template <class T>
inline constexpr Raw<T> kOne = uint64_t{kSmallestNormal<T>} * kFormat<T>.bias();
template <class T>
inline constexpr Raw<T> kQuietBit = kSmallestNormal<T> / 2;
/// The NaN that the hardware makes.
template <class T>
inline constexpr Raw<T> kNan = sizeof(T) == 8 ? kSign<T> | kInfinity<T> | kQuietBit<T> : kSign<T> - 1;

/// A float for the 16-bit types.
template <class T>
auto valueOf(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return x.value();
  }
}

template <class T>
Raw<T> magnitude(T x) {
  return raw(x) & (kSign<T> - 1);
}

template <class T>
bool isNan(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return __builtin_isnan(x);
  } else {
    return magnitude(x) > kInfinity<T>;
  }
}

template <class T>
bool isNegative(T x) {
  return (raw(x) & kSign<T>) != 0;
}

/// A select on the bits, which vectorizes for the 16-bit types too.
template <class T>
T choose(bool condition, T whenTrue, T whenFalse) {
  const Raw<T> a = raw(whenTrue);
  const Raw<T> b = raw(whenFalse);
  return fromRaw<T>(condition ? a : b);
}

template <class T>
T canonical(T x) {
  return choose(isNan(x), fromRaw<T>(kNan<T>), x);
}

template <class T>
T quiet(T x) {
  return fromRaw<T>(raw(x) | kQuietBit<T>);
}

/// A subnormal becomes a zero of its sign.
template <class T>
T flush(T x) {
  return choose((raw(x) & kInfinity<T>) == 0, fromRaw<T>(raw(x) & kSign<T>), x);
}

template <class T>
T flush(T x, Modifiers modifiers) {
  return choose(modifiers.has(Modifiers::Ftz), flush(x), x);
}

/// `.sat`: into [+0, 1], with 0 for a NaN.
template <class T>
T saturate(T x) {
  return choose(raw(x) > kInfinity<T>, fromRaw<T>(0), fromRaw<T>(std::min(raw(x), kOne<T>)));
}

/// Applies `.sat` and `.relu` to a result whose NaN is canonical.
template <class T>
T clampResult(T x, Modifiers modifiers) {
  x = choose(modifiers.has(Modifiers::Sat), saturate(x), x);
  return choose(modifiers.has(Modifiers::Relu) && isNegative(x), fromRaw<T>(0), x);
}

/// An f64 operation passes on the payload of a NaN source; of several, the first named here.
template <class... Rest>
double propagate(double result, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return choose(isNan(first), quiet(first), canonical(result));
  } else {
    return choose(isNan(first), quiet(first), propagate(result, rest...));
  }
}

}  // namespace tilegauge::ptx
