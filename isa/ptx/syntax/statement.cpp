#include "isa/ptx/syntax/statement.h"

#include <fmt/core.h>

#include "isa/ptx/syntax/expression.h"

namespace tilegauge::ptx {
namespace {

using Kind = Operand::Kind;

/// A name with its selectors: "%tid.x".
std::string parseName(TokenStream& tokens, std::string_view what) {
  std::string name(tokens.expect(Token::Kind::Name, what).text);
  while (tokens.at(Token::Kind::Dotted)) name += tokens.take().text;
  return name;
}

class OperandParser {
 public:
  OperandParser(TokenStream& tokens, const VariableLookup& lookup, std::string_view opcode)
      : tokens_(tokens), lookup_(lookup), opcode_(opcode) {}

  /// Operands with commas between them, then `closing`.
  void parseUntil(std::string_view closing, std::vector<Operand>& operands) {
    if (tokens_.accept(closing)) return;
    operands.reserve(4);
    do {
      operands.push_back(parseOperand());
    } while (tokens_.accept(","));
    if (!tokens_.accept(closing)) tokens_.failExpecting(fmt::format("',' or '{}'", closing));
  }

 private:
  Operand parseOperand() {
    Operand first = parseSingle();
    if (!tokens_.accept("|")) return first;
    Operand pair{.kind = Kind::Pair};
    pair.elements.push_back(std::move(first));
    pair.elements.push_back(parseSingle());
    return pair;
  }

  Operand parseSingle() {
    tokens_.countItems();
    if (tokens_.accept("_")) return {.kind = Kind::Sink};
    if (atSymbol(tokens_)) return parseSymbol();
    if (tokens_.accept("[")) return parseAddress();
    if (tokens_.accept("{")) return parseGroup(Kind::Vector, "}");
    if (opcode_ == "call" && tokens_.accept("(")) return parseGroup(Kind::List, ")");
    if (tokens_.accept("!")) return parseNegation();
    // No other instruction can take the negative of a register.
    if (opcode_ == "vmad" && tokens_.accept("-"))
      return {.name = parseName(tokens_, "a register"), .negated = true};
    return parseImmediate();
  }

  Operand parseImmediate() {
    if (!tokens_.at(Token::Kind::Number) && !tokens_.at("WARP_SZ") && !tokens_.at("(") && !tokens_.at("-") &&
        !tokens_.at("+") && !tokens_.at("~")) {
      tokens_.failExpecting("an operand");
    }
    const Constant value = parseExpression(tokens_);
    if (value.isInteger()) return {.kind = Kind::Integer, .bits = value.bits};
    return {.kind = value.kind == Constant::Kind::Float32 ? Kind::Float32 : Kind::Float64,
            .bits = value.bits};
  }

  Operand parseNegation() {
    if (atSymbol(tokens_)) return {.name = parseName(tokens_, "a predicate"), .negated = true};
    return {.kind = Kind::Integer, .bits = parseUnaryInteger(tokens_) == 0 ? 1U : 0U};
  }

  Operand parseSymbol() {
    const Position position = tokens_.peek().position;
    Operand operand{.name = parseName(tokens_, "a name")};
    if (tokens_.accept("[")) return parseElement(std::move(operand.name), position);
    operand.bits = parseOffset(tokens_);
    return operand;
  }

  /// `array[2]`: the element's address, which `mov` and `cvta` take and other instructions access.
  Operand parseElement(std::string name, Position position) {
    const Variable* array = lookup_(name);
    if (array == nullptr || !array->isArray)
      tokens_.fail(position, fmt::format("{} is not an array", quote(name)));
    if (atSymbol(tokens_)) {
      tokens_.refuse(position, fmt::format("a register as an index of {} is not modelled", quote(name)));
    }
    // ptxas counts scalars, in an array of vectors too.
    const uint64_t offset = parseIntegerExpression(tokens_) * (bitsOf(array->type) / 8);
    tokens_.expect("]");
    const Kind kind = opcode_ == "mov" || opcode_ == "cvta" ? Kind::Name : Kind::Address;
    return {.kind = kind, .name = std::move(name), .bits = offset};
  }

  Operand parseAddress() {
    const TokenStream::Nesting nesting(tokens_);
    Operand address{.kind = Kind::Address};
    if (atSymbol(tokens_)) {
      address.name = parseName(tokens_, "a name");
      address.bits = parseOffset(tokens_);
    } else {
      address.bits = parseIntegerExpression(tokens_);
    }
    while (tokens_.accept(",")) address.elements.push_back(parseOperand());
    tokens_.expect("]");
    tokens_.accept(".unified");
    return address;
  }

  Operand parseGroup(Kind kind, std::string_view closing) {
    const TokenStream::Nesting nesting(tokens_);
    Operand group{.kind = kind};
    parseUntil(closing, group.elements);
    return group;
  }

  TokenStream& tokens_;
  const VariableLookup& lookup_;
  std::string_view opcode_;
};

}  // namespace

Operand parseGuard(TokenStream& tokens) {
  tokens.expect("@");
  const bool negated = tokens.accept("!");
  return {.name = std::string(tokens.expect(Token::Kind::Name, "a predicate").text), .negated = negated};
}

void parseStatement(TokenStream& tokens, const VariableLookup& lookup, Statement& statement) {
  if (tokens.at(Token::Kind::Dotted)) statement.modifiers.reserve(3);
  while (tokens.at(Token::Kind::Dotted)) {
    tokens.countItems();
    statement.modifiers.emplace_back(tokens.take().text.substr(1));
  }
  OperandParser(tokens, lookup, statement.opcode).parseUntil(";", statement.operands);
}

}  // namespace tilegauge::ptx
