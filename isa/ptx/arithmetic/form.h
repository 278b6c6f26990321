#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/ptx/arithmetic/arithmetic.h"

namespace tilegauge::ptx {

/// What timing and the checkers need to know of an instruction.
struct Traits {
  Operation operation = Operation::Move;
  BitFlow flow = BitFlow::Whole;
  uint8_t dataSources = 0;
};

/// One row of the instruction table. It is declared as the manual would write it, with types for operands:
///
///     add{.rnd}{.ftz}{.sat}.f32 f32,f32,f32
///     setp.eq|ne.and|or|xor.b32 pred|pred,b32,b32,pred
///     mov.b64 {b32,b32},b64
///
/// Braces make a modifier optional and `|` gives alternatives. `.rnd` and `.irnd` stand for the four
/// roundings to a float and to an integer. The first operand holds the results.
class Form {
 public:
  Form(std::string_view declaration, LaneFunction compute, Traits traits);

  const std::string& opcode() const { return opcode_; }
  /// Up to the operands.
  const std::string& syntax() const { return syntax_; }
  const std::string& operands() const { return operands_; }
  const std::vector<Type>& types() const { return types_; }

  /// The bits for `Modifiers`, if these are the form's modifiers. Their order is free.
  std::optional<uint32_t> matchModifiers(std::span<const std::string_view> words) const;
  bool matchesOperands(std::span<const Operand> operands) const;
  Arithmetic instantiate(uint32_t modifiers) const;

  /// Every mnemonic that the form stands for.
  std::vector<std::string> mnemonics() const;

 private:
  /// At most one of its words may be given.
  struct Slot {
    std::vector<std::string> words;
    bool isOptional = false;
  };

  struct Shape {
    /// Name stands for any single value.
    Operand::Kind kind = Operand::Kind::Name;
    std::vector<Type> types;
  };

  void parseSyntax();
  void parseOperands();

  std::string syntax_;
  std::string operands_;
  std::string opcode_;
  std::vector<Slot> slots_;
  std::vector<Type> types_;
  std::vector<Shape> shapes_;
  LaneFunction compute_;
  Traits traits_;
};

}  // namespace tilegauge::ptx
