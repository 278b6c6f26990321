#include "isa/ptx/syntax/literal.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace tilegauge::ptx {
namespace {

template <class Number, class... Base>
Number convert(const TokenStream& tokens, const Token& token, std::string_view digits, Base... base) {
  Number value = 0;
  const char* const first = digits.data();
  const char* const last = first + digits.size();
  const auto [end, error] = std::from_chars(first, last, value, base...);
  if (error == std::errc::result_out_of_range) {
    tokens.fail(token.position, fmt::format("the number {} does not fit in 64 bits", quote(token.text)));
  }
  if (error != std::errc() || end != last) {
    tokens.fail(token.position, fmt::format("{} is not a number", quote(token.text)));
  }
  return value;
}

Constant floatBits(const TokenStream& tokens, const Token& token, Constant::Kind kind, size_t digits) {
  if (token.text.size() != 2 + digits) {
    tokens.fail(token.position, fmt::format("{} needs {} hexadecimal digits after {}", quote(token.text),
                                            digits, quote(token.text.substr(0, 2))));
  }
  return {kind, convert<uint64_t>(tokens, token, token.text.substr(2), 16)};
}

Constant integer(const TokenStream& tokens, const Token& token, size_t prefix, int base) {
  std::string_view digits = token.text.substr(prefix);
  const bool hasSuffix = digits.ends_with('U');
  if (hasSuffix) digits.remove_suffix(1);
  const auto bits = convert<uint64_t>(tokens, token, digits, base);
  return {hasSuffix || bits > INT64_MAX ? Constant::Kind::Unsigned : Constant::Kind::Signed, bits};
}

}  // namespace

Constant parseLiteral(TokenStream& tokens) {
  const Token token = tokens.expect(Token::Kind::Number, "a number");
  const bool hasLeadingZero = token.text.size() > 1 && token.text[0] == '0';
  if (hasLeadingZero) {
    const char prefix = token.text[1];
    if (prefix == 'x' || prefix == 'X') return integer(tokens, token, 2, 16);
    if (prefix == 'b' || prefix == 'B') return integer(tokens, token, 2, 2);
    if (prefix == 'f' || prefix == 'F') return floatBits(tokens, token, Constant::Kind::Float32, 8);
    if (prefix == 'd' || prefix == 'D') return floatBits(tokens, token, Constant::Kind::Float64, 16);
  }
  if (token.text.find_first_of(".eE") != std::string_view::npos) {
    return {Constant::Kind::Float64, std::bit_cast<uint64_t>(convert<double>(tokens, token, token.text))};
  }
  return integer(tokens, token, 0, hasLeadingZero ? 8 : 10);
}

uint64_t parseCount(TokenStream& tokens, std::string_view what, uint64_t largest) {
  if (!tokens.at(Token::Kind::Number)) tokens.failExpecting(what);
  const Token token = tokens.peek();
  const Constant value = parseLiteral(tokens);
  if (!value.isInteger() || value.bits > largest) {
    tokens.fail(token.position,
                fmt::format("expected {} (an integer up to {}), found {}", what, largest, quote(token.text)));
  }
  return value.bits;
}

}  // namespace tilegauge::ptx
