#include "tools/driver/rules/expected.h"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/driver/rules/texts.h"

namespace tilegauge::driver {
namespace {

constexpr std::string_view kPrefix = "expected-";
constexpr std::array<std::string_view, 4> kKinds = {"error", "warning", "note", "remark"};
constexpr size_t kNowhere = std::string_view::npos;

bool consume(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

/// Where the line's directive starts. Without braces after it, it is prose.
size_t directiveIn(std::string_view line) {
  for (size_t at = line.find(kPrefix); at != kNowhere; at = line.find(kPrefix, at + 1)) {
    const std::string_view rest = line.substr(at + kPrefix.size());
    if (std::ranges::any_of(kKinds, [&](std::string_view kind) { return rest.starts_with(kind); }))
      return rest.find("{{") == kNowhere ? kNowhere : at;
  }
  return kNowhere;
}

/// What stands in `{{ }}` is a POSIX extended regular expression, and the rest is plain text.
std::string patternOf(std::string_view text, const Location& where) {
  std::string pattern;
  while (!text.empty()) {
    if (consume(text, "{{")) {
      size_t end = text.find("}}");
      if (end == kNowhere) throw InputError(where, "a regular expression starts with '{{' and has no '}}'");
      while (text.substr(end + 2).starts_with('}')) ++end;
      pattern += fmt::format("({})", text.substr(0, end));
      text.remove_prefix(end + 2);
      continue;
    }
    if (std::string_view("()^$|*+?.[]\\{}").find(text[0]) != kNowhere) pattern += '\\';
    pattern += text[0];
    text.remove_prefix(1);
  }
  return pattern;
}

class Pattern {
 public:
  Pattern(std::string_view text, const Location& where) {
    const int error = regcomp(&compiled_, patternOf(text, where).c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 128> why{};
    regerror(error, &compiled_, why.data(), why.size());
    throw InputError(where, fmt::format("{} has a bad regular expression: {}", quote(text), why.data()));
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool isIn(const std::string& message) const {
    return regexec(&compiled_, message.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

class DirectiveReader {
 public:
  DirectiveReader(std::string_view text, std::string file) : lines_(linesOf(text)), file_(std::move(file)) {}

  std::vector<Expected> readAll() const {
    std::vector<Expected> all;
    // The nearest lines that are no directives.
    uint32_t above = 0;
    uint32_t below = 0;
    for (uint32_t line = 1; line <= lines_.size(); ++line) {
      if (!isDirective(line)) continue;
      if (!isDirective(line - 1)) above = line - 1;
      below = std::max(below, line);
      while (isDirective(below)) ++below;
      all.push_back(read(line, above, below));
    }
    return all;
  }

 private:
  bool isDirective(uint32_t line) const {
    return line >= 1 && line <= lines_.size() && directiveIn(lines_[line - 1]) != kNowhere;
  }

  Expected read(uint32_t line, uint32_t above, uint32_t below) const {
    const size_t start = directiveIn(lines_[line - 1]);
    std::string_view rest = lines_[line - 1].substr(start + kPrefix.size());
    Expected expected{.location = {file_, line, static_cast<uint32_t>(start + 1)}};
    expected.kind = *std::ranges::find_if(kKinds, [&](std::string_view kind) { return consume(rest, kind); });
    const bool isPattern = consume(rest, "-re");

    const size_t open = rest.find("{{");
    const std::string_view place = trimmed(rest.substr(0, open));
    if (place != "@unknown") {
      expected.line = place == "@above"   ? above
                      : place == "@below" ? below
                                          : lineOf(place, expected.location);
    }

    rest = trimmed(rest.substr(open + 2));
    if (rest.ends_with("*/")) rest = trimmed(rest.substr(0, rest.size() - 2));
    if (!rest.ends_with("}}"))
      throw InputError(expected.location, "the line goes on where an expectation needs to end with '}}'");
    expected.text = rest.substr(0, rest.size() - 2);
    if (isPattern) {
      const auto pattern = std::make_shared<const Pattern>(expected.text, expected.location);
      expected.fits = [pattern](const std::string& message) { return pattern->isIn(message); };
    } else {
      expected.fits = [text = expected.text](const std::string& message) {
        return message.find(text) != std::string::npos;
      };
    }
    return expected;
  }

  /// 0 for a line before the file's first, which no diagnostic has.
  static uint32_t lineOf(std::string_view place, const Location& where) {
    if (place.empty()) return where.line;
    if (place.starts_with("@+") || place.starts_with("@-")) {
      int32_t distance = 0;
      const auto [end, error] = std::from_chars(place.begin() + 2, place.end(), distance);
      if (error == std::errc() && end == place.end() && distance >= 0)
        return std::max<int64_t>(0, int64_t{where.line} + (place[1] == '+' ? distance : -distance));
    }
    throw InputError(where, fmt::format("{} where an expectation needs @+N, @-N, @above, @below, @unknown or "
                                        "nothing before its text",
                                        quote(place)));
  }

  std::vector<std::string_view> lines_;
  std::string file_;
};

}  // namespace

bool hasDirective(std::string_view text) {
  return std::ranges::any_of(linesOf(text),
                             [](std::string_view line) { return directiveIn(line) != kNowhere; });
}

std::vector<Expected> readExpected(std::string_view text, const std::string& file) {
  if (text.find(kPrefix) == kNowhere) return {};
  return DirectiveReader(text, file).readAll();
}

}  // namespace tilegauge::driver
