#pragma once

#include <cmath>

#include "isa/numeric/float_format.h"

namespace tilegauge::ptx {

/// `.rni`, `.rzi`, `.rmi` and `.rpi` on a float or a double.
template <class T>
T roundToIntegral(T x, numeric::Rounding rounding) {
  using enum numeric::Rounding;
  const T directed = rounding == Down ? std::floor(x) : std::ceil(x);
  const T symmetric = rounding == TowardZero ? std::trunc(x) : std::nearbyint(x);
  return rounding >= Down ? directed : symmetric;
}

}  // namespace tilegauge::ptx
