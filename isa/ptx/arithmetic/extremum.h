#pragma once

#include "isa/ptx/arithmetic/float_bits.h"

namespace tilegauge::ptx {

/// An integer that orders as the floats do, with -0 below +0.
template <class T>
auto orderOf(T x) {
  return fromRaw<std::make_signed_t<Raw<T>>>(isNegative(x) ? raw(x) ^ (kSign<T> - 1) : raw(x));
}

/// The smaller or the larger. A NaN loses to a number.
template <class T, bool kIsMax>
T extremum(T a, T b) {
  const bool takesFirst = isNan(b) || (!isNan(a) && (orderOf(a) < orderOf(b)) != kIsMax);
  const T nan = sizeof(T) == 8 ? quiet(b) : fromRaw<T>(kNan<T>);
  return choose(isNan(a) && isNan(b), nan, choose(takesFirst, a, b));
}

}  // namespace tilegauge::ptx
