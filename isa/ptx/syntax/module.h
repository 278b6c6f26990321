#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/location.h"
#include "isa/ptx/syntax/type.h"

namespace tilegauge::ptx {

struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// An index into `Function::scopes`. The parameters and the body's outermost names are in scope 0.
using ScopeId = uint32_t;

struct Operand {
  enum class Kind : uint8_t {
    /// A register, special register ("%tid.x"), variable, label or function, plus the offset in `bits`.
    Name,
    Integer,
    /// `0f3F800000`.
    Float32,
    /// `0d3FF0000000000000`, or a decimal.
    Float64,
    /// `_`.
    Sink,
    /// `[name + bits]`, where the name may be empty. Further operands inside the brackets are `elements`.
    Address,
    /// `{a, b}`.
    Vector,
    /// `(a, b)`.
    List,
    /// `a|b`.
    Pair,
  };

  Kind kind = Kind::Name;
  std::string name;
  uint64_t bits = 0;
  /// `!p`.
  bool negated = false;
  std::vector<Operand> elements;
};

/// One instruction as written. Nothing here depends on whether the opcode is known.
struct Statement {
  std::optional<Operand> guard;
  std::string opcode;
  /// In order and without dots: {"global", "L1::no_allocate", "v4", "f32"}.
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
  Position position;
  ScopeId scope = 0;
  /// The `.loc` in force, as an index into `Module::sourceLines`.
  std::optional<uint32_t> source;

  /// "ld.global.f32".
  std::string mnemonic() const;
  bool has(std::string_view modifier) const;
};

/// An address inside an initializer.
struct Relocation {
  uint64_t offset = 0;
  std::string symbol;
  int64_t addend = 0;
  uint32_t bytes = 8;
  /// The first byte of the address that is taken: 1 for `0xFF00(symbol)`.
  uint32_t firstByte = 0;
  /// `generic(symbol)`. Otherwise it is the address within the symbol's own space.
  bool isGeneric = false;
};

struct Variable {
  std::string name;
  Space space = Space::Reg;
  Type type = Type::B32;
  /// 4 for `.v4`.
  uint32_t vector = 1;
  /// 12 for `%r<12>`, which declares %r0 to %r11; otherwise 0.
  uint32_t numbered = 0;
  /// The whole variable; 0 for `name[]` with no initializer.
  uint64_t bytes = 0;
  bool isArray = false;
  /// As declared, or else the natural one.
  uint32_t alignment = 1;
  bool isExtern = false;
  /// May be shorter than the variable; the rest is zero.
  std::vector<std::byte> initializer;
  std::vector<Relocation> relocations;
  Position position;
  ScopeId scope = 0;
};

struct Label {
  std::string name;
  ScopeId scope = 0;
  /// The statement that follows it; `statements.size()` at the end of the body.
  uint32_t statement = 0;
  /// The labels of a `.branchtargets` list.
  std::vector<std::string> targets;
  Position position;
};

struct Function {
  std::string name;
  bool isEntry = false;
  bool hasBody = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::vector<Variable> variables;
  std::vector<Label> labels;
  std::vector<Statement> statements;
  /// The parent of each `{ }` scope. Scope 0 is its own.
  std::vector<ScopeId> scopes = {0};
  /// Performance directives with their numbers: {"reqntid", {128}}, {"noreturn", {}}.
  std::map<std::string, std::vector<uint64_t>> directives;
  Position position;
};

/// One `.loc`.
struct SourceLine {
  uint32_t file = 0;
  Position position;
  /// The call that this line was inlined at, as an index into `Module::sourceLines`.
  std::optional<uint32_t> inlinedAt;
};

struct Module {
  std::string file;
  /// 87 for `.version 8.7`.
  uint32_t version = 0;
  /// 90 and "a" for `.target sm_90a`.
  uint32_t target = 0;
  std::string targetSuffix;
  Position targetPosition;
  std::vector<Variable> variables;
  /// One for each name: a definition replaces its forward declarations.
  std::vector<Function> functions;
  /// `.alias`, from the alias to the function that it stands for.
  std::map<std::string, std::string> aliases;
  std::map<uint32_t, std::string> sourceFiles;
  std::vector<SourceLine> sourceLines;

  Location locate(Position position) const { return {file, position.line, position.column}; }
  /// The PTX line, then its source line, then each call that the line was inlined at. Line 0 is left out.
  std::vector<Location> locate(const Statement& statement) const;
};

/// Throws InputError for text that is not PTX, and Unsupported for 32-bit addressing or past a limit.
Module parseModule(std::string_view text, std::string file);

}  // namespace tilegauge::ptx
