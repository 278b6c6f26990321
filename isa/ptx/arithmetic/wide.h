#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>

#include "isa/ptx/arithmetic/lanewise.h"

namespace tilegauge::ptx {

/// The integer twice as wide as T, of the same signedness.
template <class T>
using Wide = std::conditional_t<
    sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
    std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>,
                       std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>>>;

template <class T>
T mulLo(T a, T b) {
  return static_cast<Word<T>>(a) * static_cast<Word<T>>(b);
}

template <class T>
Wide<T> mulWide(T a, T b) {
  return Wide<T>{a} * b;
}

template <class T>
T mulHi(T a, T b) {
  return mulWide(a, b) >> kBits<T>;
}

/// The value of `To` that is nearest to an integer.
template <class To, class From>
To clampTo(From value) {
  using Limits = std::numeric_limits<To>;
  const bool isLow = std::cmp_less(value, Limits::min());
  const bool isHigh = std::cmp_greater(value, Limits::max());
  return isLow ? Limits::min() : isHigh ? Limits::max() : static_cast<To>(value);
}

}  // namespace tilegauge::ptx
