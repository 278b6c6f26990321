#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/ptx/lanes.h"
#include "isa/ptx/syntax/module.h"

namespace tilegauge::ptx {

/// Computes all 32 lanes of an instruction. It has no side effect and never traps, whatever the values.
///
/// An operand points at a LaneMask for a predicate, at 32 uint64_t for a 64-bit type, and otherwise at 32
/// uint32_t, all aligned to 32 bytes. Bits of a source above its type are arbitrary. A narrow result is
/// extended to 32 bits, by its sign if the type is signed. A result may be the same register as a source.
using LaneFunction = void (*)(void* const* results, const void* const* sources, uint32_t modifiers);

/// What an instruction asks of the hardware, apart from its type.
enum class Operation : uint8_t {
  Move,
  /// Bitwise operations, shifts, bit fields and permutes.
  Logic,
  /// Add, subtract, negate, absolute value.
  Add,
  /// Multiply, with or without an add; dot products.
  Multiply,
  /// Compare, minimum, maximum.
  Compare,
  Select,
  /// Population count, leading zeros, bit reversal.
  BitCount,
  Convert,
  /// One pass through the special function unit.
  Approximate,
  /// Integer quotient and remainder; rounded quotient and reciprocal.
  Divide,
  SquareRoot,
};

/// Which bits of the results depend on which bits of the sources, for tracing undefined values.
enum class BitFlow : uint8_t {
  /// Every bit on every bit.
  Whole,
  /// Each 16-bit half on the same half of the sources.
  Halves,
  /// Each result bit is a constant or a copy of one bit of the first `dataSources` sources. The others steer.
  Routed,
  And,
  Or,
  /// Each bit on the same bit of the sources.
  Bitwise,
  /// Each bit on the bits of the sources at or below it: integer add and low multiply.
  Upward,
};

/// An instruction whose results are a function of the same lane's sources.
struct Arithmetic {
  LaneFunction compute = nullptr;
  uint32_t modifiers = 0;
  /// In the order written, with `{a, b}` and `p|q` flattened.
  std::vector<Type> results;
  std::vector<Type> sources;
  /// The carry flag is one more predicate, after the results or the sources above.
  bool writesCarry = false;
  bool readsCarry = false;
  Operation operation = Operation::Move;
  /// The type that the work is done in; for a conversion, the result's.
  Type type = Type::B32;
  BitFlow flow = BitFlow::Whole;
  uint8_t dataSources = 0;
};

/// Nothing if the opcode is not arithmetic. Of the operands it reads only their count and their grouping.
/// Throws InputError for modifiers that PTX does not allow, and Unsupported for valid ones that are not
/// modelled.
std::optional<Arithmetic> selectArithmetic(const Statement& statement, const Location& where);

/// Whether the PTX manual has an instruction of this name, modelled or not.
bool isOpcode(std::string_view opcode);

}  // namespace tilegauge::ptx
