#pragma once

#include "isa/ptx/arithmetic/float_bits.h"

// Wraps `.ftz`, `.sat` and `.relu` around a correctly rounded operation.

namespace tilegauge::ptx {

template <auto kFunction, class T, class... Rest>
[[gnu::always_inline]] inline T modified(T first, Rest... rest, Modifiers modifiers) {
  T result;
  [[clang::always_inline]] result = kFunction(flush(first, modifiers), flush(rest, modifiers)...);
  return clampResult(flush(result, modifiers), modifiers);
}

template <class T>
T twice(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x + x;
  } else {
    return T::nearest(2 * x.value());
  }
}

/// For `a * b` and `a * b + c`. The hardware rounds to full precision before it decides to flush, so a result
/// that only the coarser rounding of a subnormal would lift to the smallest normal is zero. Doubling shows
/// it.
template <auto kFunction, class T, class... Addend>
[[gnu::always_inline]] inline T modifiedProduct(T a, T b, Addend... c, Modifiers modifiers) {
  const T result = modified<kFunction, T, T, Addend...>(a, b, c..., modifiers);
  T doubled;
  [[clang::always_inline]] doubled = kFunction(twice(flush(a)), flush(b), twice(flush(c))...);
  const bool isTiny = modifiers.has(Modifiers::Ftz) && magnitude(doubled) < 2 * kSmallestNormal<T>;
  return choose(isTiny, fromRaw<T>(raw(result) & kSign<T>), result);
}

}  // namespace tilegauge::ptx
