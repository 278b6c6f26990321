#include "isa/ptx/syntax/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "isa/base/error.h"
#include "isa/ptx/syntax/limits.h"

namespace tilegauge::ptx {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isWordCharacter(char c) { return isLetter(c) || isDigit(c) || c == '_' || c == '$'; }
constexpr bool isLineEnd(char c) { return c == '\n' || c == '\r'; }
constexpr bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

Lexer::Lexer(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
  if (text_.size() > kMaxTextBytes) {
    throw Unsupported(locate({}), fmt::format("the file has {} bytes; the limit for PTX is {}", text_.size(),
                                              kMaxTextBytes));
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  // NVRTC counts the terminator of its string as part of the PTX.
  while (!text_.empty() && (text_.back() == '\0' || isBlank(text_.back()))) text_.remove_suffix(1);
}

Token Lexer::next() {
  skipBlanks();
  if (offset_ == text_.size()) return {Token::Kind::End, {}, here()};
  const char first = text_[offset_];
  const char second = at(offset_ + 1);
  if (isDigit(first)) return cut(Token::Kind::Number, endOfNumber());
  if (isWordCharacter(first) || (first == '%' && isWordCharacter(second))) {
    return cut(Token::Kind::Name, endOfWord(offset_ + 1));
  }
  if (first == '.' && isWordCharacter(second)) {
    // ".5" and ".5e3" are numbers, ".2d" and ".16x64b" modifiers.
    const size_t afterDigits = text_.find_first_not_of("0123456789", offset_ + 1);
    const char after = at(afterDigits);
    const bool isNumber = isDigit(second) && (!isWordCharacter(after) || after == 'e' || after == 'E');
    return isNumber ? cut(Token::Kind::Number, endOfNumber()) : cut(Token::Kind::Dotted, endOfDotted());
  }
  if (first == '"') return cut(Token::Kind::String, endOfString());
  return cut(Token::Kind::Punctuation, endOfPunctuation());
}

Token Lexer::cut(Token::Kind kind, size_t end) {
  const Token token{kind, text_.substr(offset_, end - offset_), here()};
  if (token.text.size() > kMaxNameBytes) {
    throw Unsupported(locate(here()), fmt::format("this word has {} characters; the limit is {}",
                                                  token.text.size(), kMaxNameBytes));
  }
  offset_ = end;
  return token;
}

void Lexer::advance() {
  const char c = text_[offset_++];
  if (c == '\n' || (c == '\r' && at(offset_) != '\n')) {
    ++line_;
    lineStart_ = offset_;
  }
}

void Lexer::skipBlanks() {
  while (true) {
    const char c = at(offset_);
    if (isBlank(c)) {
      advance();
    } else if (c == '/' && at(offset_ + 1) == '/') {
      skipLine();
    } else if (c == '/' && at(offset_ + 1) == '*') {
      skipBlockComment();
    } else if (c == '#') {
      skipLineMarker();
    } else {
      return;
    }
  }
}

void Lexer::skipLine() {
  while (offset_ < text_.size() && !isLineEnd(text_[offset_])) ++offset_;
}

void Lexer::skipBlockComment() {
  const size_t end = text_.find("*/", offset_ + 2);
  if (end == std::string_view::npos) throw InputError(locate(here()), "this comment has no closing '*/'");
  while (offset_ < end + 2) advance();
}

/// The C preprocessor leaves `# 12 "file"` or `#line 12 "file"` behind. Findings name the lines of this text.
void Lexer::skipLineMarker() {
  const size_t word = std::min(text_.find_first_not_of(" \t", offset_ + 1), text_.size());
  if (!isDigit(at(word)) && text_.substr(word, endOfWord(word) - word) != "line") {
    throw InputError(locate(here()),
                     "found a preprocessor directive; run the C preprocessor on the file first");
  }
  skipLine();
}

size_t Lexer::endOfWord(size_t start) const {
  while (isWordCharacter(at(start))) ++start;
  return start;
}

size_t Lexer::endOfDotted() const {
  size_t end = endOfWord(offset_ + 1);
  while (at(end) == ':' && at(end + 1) == ':' && isWordCharacter(at(end + 2))) end = endOfWord(end + 2);
  return end;
}

/// Takes trailing letters too, so that "1.0f" is refused as one word.
size_t Lexer::endOfNumber() const {
  const char second = at(offset_ + 1);
  const bool hasPrefix = at(offset_) == '0' && isLetter(second) && second != 'e' && second != 'E';
  size_t end = endOfWord(offset_);
  if (hasPrefix) return end;
  if (at(end) == '.') end = endOfWord(end + 1);
  const bool hasSignedExponent =
      (at(end - 1) == 'e' || at(end - 1) == 'E') && (at(end) == '+' || at(end) == '-');
  return hasSignedExponent ? endOfWord(end + 1) : end;
}

size_t Lexer::endOfString() const {
  const size_t end = text_.find_first_of("\"\r\n", offset_ + 1);
  if (at(end) != '"') throw InputError(locate(here()), "this string has no closing '\"'");
  return end + 1;
}

size_t Lexer::endOfPunctuation() const {
  const char first = text_[offset_];
  if (std::string_view(",;[]{}()+-:@*/%^~?").find(first) != std::string_view::npos) return offset_ + 1;
  constexpr auto kPairs = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
  if (std::ranges::find(kPairs, text_.substr(offset_, 2)) != kPairs.end()) return offset_ + 2;
  if (std::string_view("<>=!&|").find(first) != std::string_view::npos) return offset_ + 1;

  const auto byte = static_cast<unsigned char>(first);
  throw InputError(
      locate(here()),
      byte > ' ' && byte < 0x7F
          ? fmt::format("unexpected character '{}'", first)
          : fmt::format("unexpected byte 0x{:02X}; outside comments and strings PTX is ASCII text", byte));
}

}  // namespace tilegauge::ptx
