#pragma once

#include "compiler-bridge/gpu/nvptx/math/basics.h"

namespace tilegauge::device {

/// f8E4M3FN has 3 fraction bits and f8E5M2 has 2. Conversions are those of `arith`: to the nearest, ties to
/// even, and with no saturation, which is more than any one instruction does.
template <int FractionBits>
struct Fp8 {
  static constexpr bool kHasInfinity = FractionBits == 2;
  static constexpr int kBias = (1 << (6 - FractionBits)) - 1;
  static constexpr int kDropped = Format<float>::kFractionBits - FractionBits;
  static constexpr unsigned kNanCode = 0x7f;
  /// The code after the largest finite one.
  static constexpr unsigned kOverflow = kHasInfinity ? 0x7c : kNanCode;

  static float widen(unsigned code) {
    const unsigned magnitude = code & 0x7f;
    float value =
        __builtin_bit_cast(float, magnitude << kDropped) * powerOfTwo<float>(Format<float>::kBias - kBias);
    if (magnitude >= kOverflow)
      value = kHasInfinity && magnitude == kOverflow ? kInfinity<float> : kNan<float>;
    return (code & 0x80) != 0 ? -value : value;
  }

  template <typename T>
  static unsigned narrow(T x) {
    const T a = clamp<T>(abs(x), 0, powerOfTwo<T>(kBias + 2));
    const int exponent = static_cast<int>(bitsOf(a) >> Format<T>::kFractionBits) - Format<T>::kBias;
    const int binade = exponent < 1 - kBias ? 1 - kBias : exponent;
    const auto steps = static_cast<unsigned>(roundEven(a * powerOfTwo<T>(FractionBits - binade)));
    const unsigned code = ((binade + kBias - 1) << FractionBits) + steps;
    return (isNan(x) ? kNanCode : code < kOverflow ? code : kOverflow) | (copySign<T>(1, x) < 0 ? 0x80 : 0);
  }
};

}  // namespace tilegauge::device
