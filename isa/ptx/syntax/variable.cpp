#include "isa/ptx/syntax/variable.h"

#include <fmt/core.h>

#include <bit>

#include "isa/ptx/syntax/initializer.h"
#include "isa/ptx/syntax/limits.h"
#include "isa/ptx/syntax/literal.h"

namespace tilegauge::ptx {
namespace {

/// What all names of one declaration share.
struct Specifiers {
  Variable model;
  /// A texture, sampler or surface reference. It is kept as a 64-bit handle.
  bool isOpaque = false;
};

std::optional<Space> peekSpace(const TokenStream& tokens) {
  return tokens.at(Token::Kind::Dotted) ? parseSpace(tokens.peek().text.substr(1)) : std::nullopt;
}

uint32_t parseAlignment(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  const uint64_t alignment = parseCount(tokens, "an alignment");
  if (!std::has_single_bit(alignment)) {
    tokens.fail(position, fmt::format("the alignment {} is not a power of two", alignment));
  }
  return alignment;
}

Type parseVariableType(TokenStream& tokens) {
  const auto type = tokens.at(Token::Kind::Dotted) ? parseType(tokens.peek().text.substr(1)) : std::nullopt;
  if (!type) tokens.failExpecting("a type, such as .b32");
  tokens.take();
  return *type;
}

/// `.ptr.global.align 16` describes what a parameter points at, not the parameter.
void skipPointee(TokenStream& tokens) {
  if (tokens.accept(".ptr") && peekSpace(tokens)) tokens.take();
  if (tokens.accept(".align")) parseAlignment(tokens);
}

Specifiers parseSpecifiers(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  const auto space = peekSpace(tokens);
  if (!space) tokens.failExpecting("a state space, such as .param");
  tokens.take();
  Variable model{.space = *space};
  uint32_t alignment = 0;
  while (tokens.at(".align") || tokens.at(".attribute")) {
    if (tokens.accept(".align")) alignment = parseAlignment(tokens);
    skipAttribute(tokens);
  }
  if (tokens.at(".v2") || tokens.at(".v4")) model.vector = tokens.take().text == ".v2" ? 2 : 4;
  const bool isOpaque = tokens.accept(".texref") || tokens.accept(".samplerref") || tokens.accept(".surfref");
  model.type = isOpaque ? Type::B64 : parseVariableType(tokens);
  if (model.type == Type::Pred && model.space != Space::Reg) {
    tokens.fail(position, fmt::format("a .pred must be in .reg, not in .{}", nameOf(model.space)));
  }
  if (model.space == Space::Param) skipPointee(tokens);
  model.bytes = (bitsOf(model.type) + 7) / 8 * uint64_t{model.vector};
  model.alignment = alignment != 0 ? alignment : model.bytes;
  return {std::move(model), isOpaque};
}

/// `[]` and `[0]` give 0.
std::vector<uint64_t> parseExtents(TokenStream& tokens) {
  std::vector<uint64_t> extents;
  while (tokens.at("[")) {
    const Position position = tokens.take().position;
    if (extents.size() == kMaxNesting) {
      tokens.refuse(position, fmt::format("an array passes the limit of {} dimensions", kMaxNesting));
    }
    extents.push_back(tokens.at("]") ? 0 : parseCount(tokens, "an array size", UINT64_MAX));
    if (extents.size() > 1 && extents.back() == 0) {
      tokens.fail(position, "only the first dimension of an array may have no size");
    }
    tokens.expect("]");
  }
  return extents;
}

/// `{ filter_mode = nearest, width = 64 }`.
void skipOpaqueInitializer(TokenStream& tokens) {
  tokens.expect("{");
  do {
    tokens.expect(Token::Kind::Name, "a property");
    tokens.expect("=");
    tokens.expect(tokens.at(Token::Kind::Name) ? Token::Kind::Name : Token::Kind::Number, "a value");
  } while (tokens.accept(","));
  tokens.expect("}");
}

/// Returns the length of the outermost list.
uint64_t parseValue(TokenStream& tokens, std::vector<uint64_t> extents, Variable& variable) {
  if ((variable.space != Space::Global && variable.space != Space::Const) || variable.isExtern) {
    tokens.fail(variable.position,
                fmt::format("{} is .{} and cannot have an initial value", quote(variable.name),
                            variable.isExtern ? "extern" : nameOf(variable.space)));
  }
  if (isFloat(variable.type) && variable.type != Type::F32 && variable.type != Type::F64) {
    tokens.fail(variable.position,
                fmt::format("a .{} cannot have an initial value; declare {} as .b{}", nameOf(variable.type),
                            quote(variable.name), bitsOf(variable.type)));
  }
  if (variable.vector > 1) extents.push_back(variable.vector);
  return parseInitializer(tokens, extents, variable);
}

void setSize(const TokenStream& tokens, const std::vector<uint64_t>& extents, Variable& variable) {
  for (const uint64_t extent : extents) {
    if (__builtin_mul_overflow(variable.bytes, extent, &variable.bytes) ||
        variable.bytes > kMaxVariableBytes) {
      tokens.refuse(variable.position, fmt::format("{} passes the limit of {} bytes for a variable",
                                                   quote(variable.name), kMaxVariableBytes));
    }
  }
  if (variable.bytes == 0 && !variable.isExtern && variable.space != Space::Param) {
    tokens.fail(variable.position,
                fmt::format("{} needs a size, an initial value or .extern", quote(variable.name)));
  }
}

Variable parseName(TokenStream& tokens, const Specifiers& specifiers) {
  tokens.countItems();
  const Token name = tokens.expect(Token::Kind::Name, "a name");
  Variable variable = specifiers.model;
  variable.name = name.text;
  variable.position = name.position;
  return variable;
}

void parseShapeAndValue(TokenStream& tokens, const Specifiers& specifiers, Variable& variable) {
  std::vector<uint64_t> extents = parseExtents(tokens);
  variable.isArray = !extents.empty();
  if (variable.isArray && variable.space == Space::Reg) {
    tokens.fail(variable.position,
                fmt::format("{} is a register and cannot be an array", quote(variable.name)));
  }
  if (specifiers.isOpaque && tokens.accept("=")) {
    skipOpaqueInitializer(tokens);
  } else if (tokens.accept("=")) {
    const uint64_t length = parseValue(tokens, extents, variable);
    if (variable.isArray && extents[0] == 0) extents[0] = length;
  }
  setSize(tokens, extents, variable);
}

/// `name<12>`. Registers stay one entry, since compilers declare many that they never use.
void parseNumbered(TokenStream& tokens, Variable variable, std::vector<Variable>& variables) {
  const uint32_t count = parseCount(tokens, "a count");
  tokens.expect(">");
  if (variable.space == Space::Reg) {
    variable.numbered = count;
    if (count != 0) variables.push_back(std::move(variable));
    return;
  }
  // Each copy costs memory in proportion to its name.
  tokens.countItems(count * (1 + variable.name.size() / 16));
  for (uint32_t i = 0; i < count; ++i) variables.emplace_back(variable).name += std::to_string(i);
}

}  // namespace

bool atDeclaration(const TokenStream& tokens) { return peekSpace(tokens).has_value(); }

std::vector<Variable> parseDeclaration(TokenStream& tokens, bool isExtern) {
  Specifiers specifiers = parseSpecifiers(tokens);
  specifiers.model.isExtern = isExtern;
  std::vector<Variable> variables;
  do {
    Variable variable = parseName(tokens, specifiers);
    if (tokens.accept("<")) {
      parseNumbered(tokens, std::move(variable), variables);
    } else {
      parseShapeAndValue(tokens, specifiers, variable);
      variables.push_back(std::move(variable));
    }
  } while (tokens.accept(","));
  if (!tokens.accept(";")) tokens.failExpecting("',' or ';'");
  return variables;
}

std::vector<Variable> parseParameters(TokenStream& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(") || tokens.accept(")")) return parameters;
  do {
    if (!tokens.at(".param") && !tokens.at(".reg")) tokens.failExpecting("'.param' or '.reg'");
    const Specifiers specifiers = parseSpecifiers(tokens);
    parseShapeAndValue(tokens, specifiers, parameters.emplace_back(parseName(tokens, specifiers)));
  } while (tokens.accept(","));
  if (!tokens.accept(")")) tokens.failExpecting("',' or ')'");
  return parameters;
}

void skipAttribute(TokenStream& tokens) {
  if (!tokens.accept(".attribute")) return;
  tokens.expect("(");
  do {
    if (tokens.accept(".managed")) continue;
    if (!tokens.accept(".unified")) tokens.failExpecting("'.managed' or '.unified'");
    tokens.expect("(");
    parseCount(tokens, "an identifier", UINT64_MAX);
    tokens.expect(",");
    parseCount(tokens, "an identifier", UINT64_MAX);
    tokens.expect(")");
  } while (tokens.accept(","));
  tokens.expect(")");
}

}  // namespace tilegauge::ptx
