#pragma once

#include <cstdint>

#include "isa/base/tensor.h"

namespace tilegauge::core {

/// The type of one lane. An integer has no sign: its operations have.
struct Type {
  /// An `Index` has 64 bits, and is timed as an address.
  enum class Kind : uint8_t { Integer, Index, F64, F32, F16, BF16, F8E4M3, F8E5M2 };

  Kind kind = Kind::Index;
  uint8_t bits = 64;

  static constexpr Type integer(unsigned bits) { return {Kind::Integer, static_cast<uint8_t>(bits)}; }
  static Type of(ElementType element);

  constexpr bool isFloat() const { return kind > Kind::Index; }
  /// In memory: 1, 2, 4 or 8.
  constexpr uint32_t bytes() const { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }
  /// The narrowest that holds it.
  ElementType element() const;
  /// The low bits of a word, sign-extended and zero-extended.
  constexpr uint64_t wrap(uint64_t word) const {
    return static_cast<int64_t>(word << (64 - bits)) >> (64 - bits);
  }
  constexpr uint64_t mask(uint64_t word) const { return word & (~uint64_t{0} >> (64 - bits)); }

  bool operator==(const Type&) const = default;
};

inline constexpr Type kIndex;
inline constexpr Type kBool = Type::integer(1);
inline constexpr Type kF32{Type::Kind::F32, 32};
inline constexpr Type kF64{Type::Kind::F64, 64};

/// A register holds one lane in 64 bits: an integer sign-extended, or a float in its low bits.
using Register = uint32_t;

/// Consecutive registers. A scalar has one lane, and no lanes stand for no value.
struct Value {
  Register first = 0;
  uint32_t lanes = 0;
  Type type;

  explicit operator bool() const { return lanes != 0; }
  Value slice(uint32_t from, uint32_t count = 1) const { return {first + from, count, type}; }

  bool operator==(const Value&) const = default;
};

}  // namespace tilegauge::core
