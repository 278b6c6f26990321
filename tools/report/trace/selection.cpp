#include "tools/report/trace/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

template <typename Number>
std::optional<Number> numberOf(std::string_view text) {
  text = trimmed(text);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

TileRange parseRange(std::string_view item) {
  const auto spanOf = [&](std::string_view text) -> TileRange::Span {
    const size_t dash = text.find('-');
    const auto first = numberOf<uint32_t>(text.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : numberOf<uint32_t>(text.substr(dash + 1));
    if (!first || !last) {
      throw InputError({}, fmt::format("{} where a tile is needed: a number, a range such as 4-7, or in an "
                                       "array COLUMN:ROW, with commas between them",
                                       quote(item)));
    }
    if (*first > *last) throw InputError({}, fmt::format("the range {} runs backwards", quote(item)));
    return {*first, *last};
  };
  const bool isPair = item.starts_with('(') && item.ends_with(')');
  const std::string_view inner = isPair ? item.substr(1, item.size() - 2) : item;
  const size_t middle = inner.find(isPair ? ',' : ':');
  TileRange range = {std::string(item), spanOf(inner.substr(0, middle))};
  if (middle != std::string_view::npos) range.rows = spanOf(inner.substr(middle + 1));
  return range;
}

/// A count as the reports print it may be pasted.
std::optional<sim::Cycle> cycleOf(std::string_view text, sim::Cycle absent) {
  std::string digits(trimmed(text));
  if (digits.empty()) return absent;
  std::erase(digits, ',');
  const std::optional<sim::Cycle> cycle = numberOf<sim::Cycle>(digits);
  return cycle && (digits == trimmed(text) || grouped(*cycle) == trimmed(text)) ? cycle : std::nullopt;
}

}  // namespace

bool TileRange::holds(const sim::TilePlace& place) const {
  const auto isIn = [](uint32_t number, Span span) { return span.first <= number && number <= span.last; };
  return isIn(place.index, indices) && (!rows || (place.row && isIn(*place.row, *rows)));
}

std::vector<TileRange> parseTiles(std::string_view list) {
  std::vector<TileRange> ranges;
  while (true) {
    list = trimmed(list);
    const size_t comma = list.find(',', list.starts_with('(') ? list.find(')') : 0);
    ranges.push_back(parseRange(trimmed(list.substr(0, comma))));
    if (comma == std::string_view::npos) return ranges;
    list.remove_prefix(comma + 1);
  }
}

CycleRange parseCycles(std::string_view range) {
  const size_t colon = range.find(':');
  const auto begin = cycleOf(range.substr(0, colon), CycleRange().begin);
  const auto end =
      colon == std::string_view::npos ? std::nullopt : cycleOf(range.substr(colon + 1), CycleRange().end);
  if (!begin || !end) {
    throw InputError({}, fmt::format("{} where FROM:TO is needed, in whole cycles: 1000:5000, 1000: or :5000",
                                     quote(range)));
  }
  if (*begin >= *end)
    throw InputError({}, fmt::format("{} holds no cycle; TO is the first one left out", quote(range)));
  return {*begin, *end};
}

std::string describe(const Selection& selection) {
  std::string text;
  for (const TileRange& range : selection.tiles) text += (text.empty() ? "tiles " : ", ") + range.text;
  const CycleRange cycles = selection.cycles;
  if (cycles.begin == 0 && cycles.end == CycleRange().end) return text;
  return fmt::format("{}{}cycles {} to {}", text, text.empty() ? "" : " and ", grouped(cycles.begin),
                     cycles.end == CycleRange().end ? "the end" : grouped(cycles.end));
}

std::string nameOf(const sim::TilePlace& place) {
  return place.row ? fmt::format("({}, {})", place.index, *place.row) : std::to_string(place.index);
}

}  // namespace tilegauge::report
