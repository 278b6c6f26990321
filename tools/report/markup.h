#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace tilegauge::report {

/// Text that stays text in HTML and XML, between tags or in a quoted attribute. It is made printable too.
std::string escaped(std::string_view text);

/// HTML or SVG. Its type keeps it apart from text, which has yet to be escaped.
struct Markup {
  std::string text;

  bool empty() const { return text.empty(); }
  Markup& operator+=(const Markup& more) {
    text += more.text;
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) { return std::move(first += second); }
};

namespace detail {

inline std::string_view inserted(const Markup& part) { return part.text; }
inline std::string inserted(std::string_view text) { return escaped(text); }
template <typename Number>
  requires std::is_arithmetic_v<Number>
Number inserted(Number number) {
  return number;
}

}  // namespace detail

/// Like fmt::format, but each argument that is neither a number nor Markup is escaped.
template <typename... Args>
Markup markup(fmt::format_string<decltype(detail::inserted(std::declval<const Args&>()))...> pattern,
              const Args&... args) {
  return {fmt::format(pattern, detail::inserted(args)...)};
}

}  // namespace tilegauge::report
