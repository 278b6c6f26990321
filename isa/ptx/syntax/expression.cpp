#include "isa/ptx/syntax/expression.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <optional>

#include "isa/ptx/lanes.h"

namespace tilegauge::ptx {
namespace {

using Kind = Constant::Kind;

/// Higher binds tighter; 0 is no binary operator.
uint32_t precedence(const Token& token) {
  struct Level {
    std::string_view text;
    uint32_t precedence;
  };
  // clang-format off
  static constexpr auto kLevels = std::to_array<Level>({
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7}, {">", 7}, {"<=", 7},
      {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}});
  // clang-format on
  if (token.text == "," || token.text == ";") return 0;
  for (const Level& level : kLevels) {
    if (level.text == token.text) return level.precedence;
  }
  return 0;
}

Constant truth(bool value) { return {Kind::Signed, value ? 1U : 0U}; }
Constant real(double value) { return {Kind::Float64, std::bit_cast<uint64_t>(value)}; }

template <class T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<Constant> applyToReals(std::string_view op, double a, double b) {
  if (op == "+") return real(a + b);
  if (op == "-") return real(a - b);
  if (op == "*") return real(a * b);
  if (op == "/") return real(a / b);
  return compare(op, a, b);
}

Constant applyToIntegers(std::string_view op, Constant left, Constant right) {
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signedA = static_cast<int64_t>(a);
  const auto signedB = static_cast<int64_t>(b);
  const bool isSigned = left.kind == Kind::Signed && right.kind == Kind::Signed;
  const Kind kind = isSigned ? Kind::Signed : Kind::Unsigned;
  if (op == "+") return {kind, a + b};
  if (op == "-") return {kind, a - b};
  if (op == "*") return {kind, a * b};
  if (op == "/" && !isSigned) return {kind, a / b};
  if (op == "/") return {kind, signedB == -1 ? 0 - a : static_cast<uint64_t>(signedA / signedB)};
  if (op == "%") return {Kind::Unsigned, a % b};
  if (op == "<<") return {left.kind, a << (b % 64)};
  if (op == ">>" && left.kind == Kind::Signed) return {left.kind, static_cast<uint64_t>(signedA >> (b % 64))};
  if (op == ">>") return {left.kind, a >> (b % 64)};
  if (op == "&") return {kind, a & b};
  if (op == "|") return {kind, a | b};
  if (op == "^") return {kind, a ^ b};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  return *(isSigned ? compare(op, signedA, signedB) : compare(op, a, b));
}

Constant applyBinary(const TokenStream& tokens, const Token& op, Constant left, Constant right) {
  if (left.isInteger() && right.isInteger()) {
    if ((op.text == "/" || op.text == "%") && right.bits == 0) {
      tokens.fail(op.position, "a constant expression divides by zero");
    }
    return applyToIntegers(op.text, left, right);
  }
  if (left.kind == Kind::Float64 && right.kind == Kind::Float64) {
    const auto result =
        applyToReals(op.text, std::bit_cast<double>(left.bits), std::bit_cast<double>(right.bits));
    if (result) return *result;
    tokens.fail(op.position,
                fmt::format("{} needs integers, and has floating-point operands", quote(op.text)));
  }
  tokens.fail(op.position,
              fmt::format("{} needs two integers or two 64-bit floats, and has neither", quote(op.text)));
}

uint64_t integerOf(const TokenStream& tokens, Position position, Constant value) {
  if (!value.isInteger()) tokens.fail(position, "expected an integer, found a floating-point constant");
  return value.bits;
}

Constant negate(Constant value) {
  if (value.isInteger()) return {value.kind, 0 - value.bits};
  return {value.kind, value.bits ^ (uint64_t{1} << (value.kind == Kind::Float32 ? 31 : 63))};
}

Constant parseUnary(TokenStream& tokens) {
  if (tokens.at(Token::Kind::Number)) return parseLiteral(tokens);
  const TokenStream::Nesting nesting(tokens);
  const Position position = tokens.peek().position;
  if (tokens.accept("WARP_SZ")) return {Kind::Signed, kWarpSize};
  if (tokens.accept("+")) return parseUnary(tokens);
  if (tokens.accept("-")) return negate(parseUnary(tokens));
  if (tokens.accept("!")) return truth(integerOf(tokens, position, parseUnary(tokens)) == 0);
  if (tokens.accept("~")) return {Kind::Unsigned, ~integerOf(tokens, position, parseUnary(tokens))};
  if (!tokens.accept("(")) tokens.failExpecting("a constant");
  if (tokens.at(".s64") || tokens.at(".u64")) {
    const Kind kind = tokens.take().text == ".s64" ? Kind::Signed : Kind::Unsigned;
    tokens.expect(")");
    return {kind, integerOf(tokens, position, parseUnary(tokens))};
  }
  const Constant value = parseExpression(tokens);
  tokens.expect(")");
  return value;
}

Constant parseBinary(TokenStream& tokens, uint32_t above) {
  Constant left = parseUnary(tokens);
  while (precedence(tokens.peek()) > above) {
    const Token op = tokens.take();
    left = applyBinary(tokens, op, left, parseBinary(tokens, precedence(op)));
  }
  return left;
}

}  // namespace

Constant parseExpression(TokenStream& tokens) {
  const Constant value = parseBinary(tokens, 0);
  if (!tokens.at("?")) return value;
  const TokenStream::Nesting nesting(tokens);
  const Position position = tokens.take().position;
  const Constant whenTrue = parseExpression(tokens);
  tokens.expect(":");
  const Constant whenFalse = parseExpression(tokens);
  if (whenTrue.isInteger() != whenFalse.isInteger()) {
    tokens.fail(position, "'?' chooses between an integer and a floating-point constant");
  }
  return integerOf(tokens, position, value) != 0 ? whenTrue : whenFalse;
}

uint64_t parseIntegerExpression(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  return integerOf(tokens, position, parseExpression(tokens));
}

uint64_t parseUnaryInteger(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  return integerOf(tokens, position, parseUnary(tokens));
}

bool atSymbol(const TokenStream& tokens) { return tokens.at(Token::Kind::Name) && !tokens.at("WARP_SZ"); }

uint64_t parseOffset(TokenStream& tokens) {
  return tokens.accept("+") || tokens.at("-") ? parseIntegerExpression(tokens) : 0;
}

}  // namespace tilegauge::ptx
