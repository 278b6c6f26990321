#include "isa/ptx/syntax/initializer.h"

#include <fmt/core.h>

#include <bit>

#include "isa/ptx/syntax/expression.h"

namespace tilegauge::ptx {
namespace {

uint32_t elementBytes(const Variable& variable) { return bitsOf(variable.type) / 8; }

void append(Variable& variable, uint64_t bits) {
  for (uint32_t i = 0; i < elementBytes(variable); ++i, bits >>= 8) {
    variable.initializer.push_back(static_cast<std::byte>(bits));
  }
}

/// `symbol + 8` or `generic(symbol) + 8`.
void parseAddress(TokenStream& tokens, Variable& variable, uint32_t firstByte, uint32_t bytes) {
  tokens.countItems();
  const Token name = tokens.take();
  if (isFloat(variable.type) || bytes > 8) {
    tokens.fail(name.position, fmt::format("an address cannot initialize a .{}", nameOf(variable.type)));
  }
  Relocation relocation{.offset = variable.initializer.size(),
                        .symbol = std::string(name.text),
                        .bytes = bytes,
                        .firstByte = firstByte};
  if (name.text == "generic" && tokens.accept("(")) {
    relocation.isGeneric = true;
    relocation.symbol = tokens.expect(Token::Kind::Name, "a variable").text;
    tokens.expect(")");
  }
  relocation.addend = static_cast<int64_t>(parseOffset(tokens));
  variable.relocations.push_back(std::move(relocation));
  append(variable, 0);
}

/// `0xFF00(value)` is the second byte of the value.
void parseMasked(TokenStream& tokens, Variable& variable, uint64_t mask, Position position) {
  const uint32_t shift = std::countr_zero(mask) % 64 / 8 * 8;
  if (mask != uint64_t{0xFF} << shift) {
    tokens.fail(position, fmt::format("the mask 0x{:X} must select one byte, as 0xFF00 does", mask));
  }
  if (atSymbol(tokens)) {
    parseAddress(tokens, variable, shift / 8, 1);
  } else {
    append(variable, (parseIntegerExpression(tokens) & mask) >> shift);
  }
  tokens.expect(")");
}

uint64_t bitsFor(const TokenStream& tokens, Position position, Constant value, Type type) {
  const bool isBits = nameOf(type).starts_with('b');
  if (!isBits && value.isInteger() == isFloat(type)) {
    tokens.fail(position,
                fmt::format("a .{} needs {}", nameOf(type),
                            value.isInteger() ? "a floating-point constant, such as 1.0; found an integer"
                                              : "an integer; found a floating-point constant"));
  }
  // ptxas rounds a double to fit 32 bits, but does not widen a `0f` constant.
  if (value.kind != Constant::Kind::Float64 || bitsOf(type) != 32) return value.bits;
  return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(value.bits)));
}

void parseScalar(TokenStream& tokens, Variable& variable) {
  if (atSymbol(tokens)) {
    parseAddress(tokens, variable, 0, elementBytes(variable));
    return;
  }
  const Position position = tokens.peek().position;
  const Constant value = parseExpression(tokens);
  if (value.isInteger() && tokens.accept("(")) {
    parseMasked(tokens, variable, value.bits, position);
  } else {
    append(variable, bitsFor(tokens, position, value, variable.type));
  }
}

}  // namespace

// ptxas does not pad a short inner list: the values of the next one follow it directly.
uint64_t parseInitializer(TokenStream& tokens, std::span<const uint64_t> extents, Variable& variable) {
  if (extents.empty()) {
    parseScalar(tokens, variable);
    return 1;
  }
  const TokenStream::Nesting nesting(tokens);
  const Position position = tokens.peek().position;
  tokens.expect("{");
  uint64_t length = 0;
  if (!tokens.at("}")) {
    do {
      parseInitializer(tokens, extents.subspan(1), variable);
      ++length;
    } while (tokens.accept(","));
  }
  if (!tokens.accept("}")) tokens.failExpecting("',' or '}'");
  const bool isVector = extents.size() == 1 && variable.vector > 1;
  if (isVector ? length != extents[0] : extents[0] != 0 && length > extents[0]) {
    tokens.fail(position, fmt::format("this list has {} values for the {} elements of {}", length, extents[0],
                                      quote(variable.name)));
  }
  return length;
}

}  // namespace tilegauge::ptx
