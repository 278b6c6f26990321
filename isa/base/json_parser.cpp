#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "isa/base/error.h"
#include "isa/base/json.h"
#include "isa/base/text.h"

namespace tilegauge {

/// Receives the parser's events. They carry no position, so a cursor follows the parser through the text.
class Json::Builder final : public nlohmann::json::json_sax_t {
 public:
  Builder(const std::string& text, const std::string& file) : text_(text), stream_(text), here_{file, 1, 1} {}

  Json build() {
    // The parser would take a NUL for the end, and ignore the rest.
    if (const size_t nul = text_.find('\0'); nul != std::string::npos) {
      moveTo(nul);
      throw InputError(here_, "a NUL byte where JSON text is needed; save the file as UTF-8");
    }
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return addScalar(Kind::Null, "null"); }
  bool boolean(bool value) override { return addScalar(Kind::Boolean, value ? "true" : "false"); }
  bool string(std::string& value) override { return addScalar(Kind::String, value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool number_integer(int64_t value) override { return addNumber(std::to_string(value), value, value); }
  bool number_unsigned(uint64_t value) override { return addNumber(std::to_string(value), value, value); }
  bool number_float(double value, const std::string& spelling) override {
    const bool isWhole = std::abs(value) <= 0x1p53 && value == std::trunc(value);
    return addNumber(spelling, value,
                     isWhole ? std::optional<__int128>(static_cast<int64_t>(value)) : std::nullopt);
  }
  bool start_array(size_t /*size*/) override { return open(Kind::Array); }
  bool start_object(size_t /*size*/) override { return open(Kind::Object); }
  bool end_array() override { return close(); }
  bool end_object() override { return close(); }

  bool key(std::string& key) override {
    keyAt_ = nextToken();
    moveTo(consumed());
    const auto [first, isNew] = open_.back().keyLines.emplace(key, keyAt_.line);
    if (!isNew) {
      throw InputError(keyAt_, fmt::format("duplicate key {}, first given on line {}; keep one", quote(key),
                                           first->second));
    }
    key_ = key;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const size_t previous = cursor_;
    nextToken();
    if (position > text_.size() && !open_.empty()) moveTo(text_.size());
    if (cursor_ == text_.size()) {
      throw InputError(
          here_, open_.empty() ? "the file is empty where a JSON object is needed"
                               : fmt::format("the file ends before the bracket opened on line {} is closed",
                                             open_.back().value->location_.line));
    }
    const std::string cause =
        explain(error.what(), text_.substr(previous, cursor_ - previous), text_[cursor_]);
    if (text_[cursor_] == '"' && cause.starts_with("invalid string")) moveTo(position - 1);
    throw InputError(here_, "malformed JSON: " + cause);
  }

 private:
  struct Open {
    Json* value;
    std::map<std::string, uint32_t> keyLines;
  };

  /// `gap` lies between the last good token and the bad one, which starts with `next`.
  static std::string explain(std::string_view what, const std::string& gap, char next) {
    const bool afterComma = gap.find(',') != std::string::npos;
    if (afterComma && (next == '}' || next == ']'))
      return fmt::format("a comma before '{}'; remove it", next);
    if (next == '\'') return "a single quote where a double quote is needed";
    if (next == '`') return "a Markdown fence; remove its lines";
    if (next == '#') return "'#' where a comment needs // or /* */";
    if ((next & 0x80) != 0)
      return "a character that is not ASCII outside a string; use plain quotes and spaces";
    const size_t dash = what.find(" - ");
    std::string cause(what.substr(dash != std::string_view::npos ? dash + 3 : what.find("] ") + 2));
    cause = cause.substr(0, cause.find("; last read"));
    if (next == 'N' || next == 'I')
      return R"(a bare word; JSON has null, and workloads have "nan" and "inf")";
    if (cause.starts_with("invalid literal")) return "a bare word; keys and strings need double quotes";
    if (cause.find("after backslash") != std::string::npos) return cause + "; write paths with / or \\\\";
    if (cause.find("UTF-8") != std::string::npos) return cause + "; save the file as UTF-8";
    const bool expectedEnd = cause.ends_with("expected '}'") || cause.ends_with("expected ']'");
    return expectedEnd && next != '}' && next != ']' ? cause + "; is a comma missing?" : cause;
  }

  size_t consumed() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  void moveTo(size_t offset) {
    for (; cursor_ < std::min(offset, text_.size()); ++cursor_) {
      const bool endsLine = text_[cursor_] == '\n' || (text_[cursor_] == '\r' && text_[cursor_ + 1] != '\n');
      here_.line += endsLine ? 1 : 0;
      here_.column = endsLine ? 1 : here_.column + 1;
    }
  }

  /// Moves past spaces, separators and comments.
  const Location& nextToken() {
    while (true) {
      moveTo(text_.find_first_not_of(" \t\r\n,:", cursor_));
      if (text_.compare(cursor_, 2, "//") == 0) {
        moveTo(text_.find_first_of("\r\n", cursor_));
      } else if (const size_t end =
                     text_.compare(cursor_, 2, "/*") == 0 ? text_.find("*/", cursor_ + 2) : std::string::npos;
                 end != std::string::npos) {
        moveTo(end + 2);
      } else {
        return here_;
      }
    }
  }

  Json& add(Kind kind) {
    Json* parent = open_.empty() ? nullptr : open_.back().value;
    Json& value = parent == nullptr ? root_ : parent->children_.emplace_back();
    value.kind_ = kind;
    value.location_ = nextToken();
    if (++values_ > kMaxValues)
      throw Unsupported(here_, fmt::format("more than the limit of {} JSON values", kMaxValues));
    if (parent == nullptr) {
      value.role_ = "the file";
    } else if (parent->kind_ == Kind::Array) {
      value.role_ =
          parent->role_.starts_with("an element") ? parent->role_ : "an element of " + parent->role_;
    } else {
      value.key_ = key_;
      value.keyLine_ = keyAt_.line;
      value.keyColumn_ = keyAt_.column;
      value.role_ = quote(key_);
    }
    // The parser has read one character past a number.
    moveTo(consumed() - (kind == Kind::Number ? 1 : 0));
    return value;
  }

  bool addScalar(Kind kind, const std::string& text) {
    add(kind).text_ = text;
    return true;
  }

  bool addNumber(const std::string& spelling, double number, std::optional<__int128> whole) {
    Json& value = add(Kind::Number);
    value.text_ = spelling;
    value.number_ = number;
    value.whole_ = whole;
    return true;
  }

  bool open(Kind kind) {
    open_.push_back({&add(kind)});
    if (open_.size() <= kMaxDepth) return true;
    throw Unsupported(open_.back().value->location_,
                      fmt::format("JSON nested past the limit of {} levels", kMaxDepth));
  }

  bool close() {
    open_.pop_back();
    moveTo(consumed());
    return true;
  }

  const std::string& text_;
  std::istringstream stream_;
  size_t cursor_ = 0;
  Location here_;
  Json root_;
  std::vector<Open> open_;
  size_t values_ = 0;
  std::string key_;
  Location keyAt_;
};

Json Json::parse(std::string bytes, const std::string& file) {
  if (bytes.size() > kMaxFileBytes)
    throw Unsupported({file},
                      fmt::format("the file is longer than the limit of {} MiB", kMaxFileBytes >> 20));
  return Builder(decodeText(std::move(bytes), file), file).build();
}

std::string toJsonString(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

}  // namespace tilegauge
