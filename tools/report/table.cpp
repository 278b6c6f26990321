#include "tools/report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "isa/base/text.h"

namespace tilegauge::report {

std::string section(std::string_view label, const std::vector<std::string>& lines) {
  constexpr size_t kLabelWidth = 13;
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("{:<{}}{}\n", text.empty() ? label : "", kLabelWidth, line);
  return text;
}

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::vector<std::string> tabulate(std::vector<Row> rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths.at(i) = std::max(widths.at(i), row[i].size());
    }
  }
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      line += alignment[i] == 'r' ? fmt::format("{:>{}}  ", row[i], widths[i])
                                  : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string indent = lines.empty() ? "" : "  ";
    size_t end = text.size() + indent.size() <= width ? text.size() : text.rfind(' ', width - indent.size());
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    lines.push_back(indent + printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string grouped(uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string withPrefix(double value, std::string_view unit) {
  constexpr std::array<std::string_view, 10> kPrefixes = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
  constexpr double kRoundsUp = 999.5;
  size_t prefix = 3;
  while (value >= kRoundsUp && prefix + 1 < kPrefixes.size()) {
    value /= 1000;
    ++prefix;
  }
  while (value != 0 && value * 1000 < kRoundsUp && prefix > 0) {
    value *= 1000;
    --prefix;
  }
  return fmt::format("{:.3g} {}{}", value, kPrefixes[prefix], unit);
}

double shareOf(uint64_t part, uint64_t whole) { return whole == 0 ? 0 : static_cast<double>(part) / whole; }

std::string percent(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

std::string growth(double before, double after) {
  if (before == 0) return "up from 0";
  const double change = 100 * (after - before) / before;
  // Three digits, so that a change just past a limit does not read as the limit, and none reads as 0.
  const int decimals = change == 0 ? 0 : 2 - static_cast<int>(std::floor(std::log10(std::abs(change))));
  return fmt::format("{:+.{}f}%", change, std::max(decimals, 0));
}

}  // namespace tilegauge::report
