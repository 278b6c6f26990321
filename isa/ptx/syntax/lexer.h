#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/ptx/syntax/module.h"

namespace tilegauge::ptx {

struct Token {
  enum class Kind : uint8_t {
    End,
    Name,
    /// A directive, type or modifier, with its dot: ".L1::no_allocate".
    Dotted,
    Number,
    /// With its quotes.
    String,
    Punctuation,
  };

  Kind kind = Kind::End;
  std::string_view text;
  Position position;
};

/// Cuts text into tokens, which point into it. Throws InputError for what is no token.
class Lexer {
 public:
  Lexer(std::string_view text, std::string file);

  Token next();
  Location locate(Position position) const { return {file_, position.line, position.column}; }

 private:
  char at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  Position here() const { return {line_, static_cast<uint32_t>(offset_ - lineStart_ + 1)}; }
  void advance();
  void skipBlanks();
  void skipLine();
  void skipBlockComment();
  void skipLineMarker();
  size_t endOfWord(size_t start) const;
  size_t endOfDotted() const;
  size_t endOfNumber() const;
  size_t endOfString() const;
  size_t endOfPunctuation() const;
  Token cut(Token::Kind kind, size_t end);

  std::string_view text_;
  std::string file_;
  size_t offset_ = 0;
  size_t lineStart_ = 0;
  uint32_t line_ = 1;
};

}  // namespace tilegauge::ptx
