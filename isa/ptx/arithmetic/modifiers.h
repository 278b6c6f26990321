#pragma once

#include <cstdint>
#include <string_view>

#include "isa/numeric/float_format.h"

namespace tilegauge::ptx {

/// The modifiers that a lane function reads while it runs. The others have chosen the function.
class Modifiers {
 public:
  /// The lowest three bits are a `numeric::Rounding`.
  enum Flag : uint32_t {
    Ftz = 1U << 3,
    Sat = 1U << 4,
    Relu = 1U << 5,
    Nan = 1U << 6,
    Abs = 1U << 7,
    XorSign = 1U << 8,
    SatFinite = 1U << 9,
    Clamp = 1U << 10,
    ShiftAmount = 1U << 11,
    /// A comparison is the set of relations for which it is true.
    Less = 1U << 12,
    Equal = 1U << 13,
    Greater = 1U << 14,
    Unordered = 1U << 15,
    And = 1U << 16,
    Or = 1U << 17,
    Xor = 1U << 18,
    Accumulate = 1U << 19,
    /// Whether the first, second and third type of the instruction is signed.
    FirstSigned = 1U << 20,
    SecondSigned = 1U << 21,
    ThirdSigned = 1U << 22,
  };

  constexpr Modifiers() = default;
  explicit constexpr Modifiers(uint32_t bits) : bits_(bits) {}

  constexpr bool has(Flag flag) const { return (bits_ & flag) != 0; }
  /// All ones with the flag, and zero without.
  constexpr uint32_t mask(Flag flag) const { return has(flag) ? ~0U : 0U; }
  constexpr numeric::Rounding rounding() const { return static_cast<numeric::Rounding>(bits_ & 7); }

 private:
  uint32_t bits_ = 0;
};

/// What a modifier, without its dot, adds to `Modifiers`.
uint32_t modifierBits(std::string_view word);

}  // namespace tilegauge::ptx
