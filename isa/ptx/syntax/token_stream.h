#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/ptx/syntax/lexer.h"

namespace tilegauge::ptx {

/// The parser's view of the text: one token of lookahead, errors, and the count against the limits.
class TokenStream {
 public:
  TokenStream(std::string_view text, std::string file);

  const Token& peek() const { return next_; }
  bool at(std::string_view text) const { return next_.text == text; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  Token take();
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }
  void expect(std::string_view text);
  /// `what` completes "expected ...".
  Token expect(Token::Kind kind, std::string_view what);

  /// "expected WHAT, found TOKEN", at the next token.
  [[noreturn]] void failExpecting(std::string_view what) const;
  [[noreturn]] void fail(Position position, const std::string& message) const;
  [[noreturn]] void refuse(Position position, const std::string& message) const;

  /// Counts against `kMaxItems`.
  void countItems(uint64_t count = 1);

  /// One level against `kMaxNesting`, for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(TokenStream& tokens);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --tokens_.depth_; }

   private:
    TokenStream& tokens_;
  };

 private:
  Lexer lexer_;
  Token next_;
  uint64_t items_ = 0;
  uint32_t depth_ = 0;
};

/// In quotes, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace tilegauge::ptx
