#include "isa/ptx/syntax/token_stream.h"

#include <fmt/core.h>

#include <utility>

#include "isa/base/error.h"
#include "isa/ptx/syntax/limits.h"

namespace tilegauge::ptx {

TokenStream::TokenStream(std::string_view text, std::string file)
    : lexer_(text, std::move(file)), next_(lexer_.next()) {}

Token TokenStream::take() { return std::exchange(next_, lexer_.next()); }

void TokenStream::expect(std::string_view text) {
  if (!accept(text)) failExpecting(quote(text));
}

Token TokenStream::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpecting(what);
  return take();
}

void TokenStream::failExpecting(std::string_view what) const {
  std::string found = quote(next_.text);
  if (at(Token::Kind::End)) found = "the end of the file";
  if (at(Token::Kind::String)) found = "a string";
  fail(next_.position, fmt::format("expected {}, found {}", what, found));
}

void TokenStream::fail(Position position, const std::string& message) const {
  throw InputError(lexer_.locate(position), message);
}

void TokenStream::refuse(Position position, const std::string& message) const {
  throw Unsupported(lexer_.locate(position), message);
}

void TokenStream::countItems(uint64_t count) {
  items_ += count;
  if (items_ > kMaxItems) {
    refuse(next_.position,
           fmt::format("the module passes the limit of {} instructions, modifiers, operands and names",
                       kMaxItems));
  }
}

TokenStream::Nesting::Nesting(TokenStream& tokens) : tokens_(tokens) {
  if (tokens.depth_ == kMaxNesting) {
    tokens.refuse(tokens.next_.position, fmt::format("nesting passes the limit of {} levels", kMaxNesting));
  }
  ++tokens.depth_;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 120;
  return fmt::format("'{}{}'", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace tilegauge::ptx
