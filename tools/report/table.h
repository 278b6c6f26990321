#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilegauge::report {

using Row = std::vector<std::string>;

/// What is left of a line beside its label.
inline constexpr size_t kTextWidth = 87;

/// The lines, with the label before the first. Empty if there are none.
std::string section(std::string_view label, const std::vector<std::string>& lines);

void append(std::vector<std::string>& lines, const std::vector<std::string>& more);

/// Lines with the cells in columns. `alignment` has an 'l' or an 'r' for each column. Cells are made
/// printable.
std::vector<std::string> tabulate(std::vector<Row> rows, std::string_view alignment);

/// Breaks text at spaces. Lines after the first are indented.
std::vector<std::string> wrap(std::string_view text, size_t width);

/// "1,234,567".
std::string grouped(uint64_t count);

/// Three digits and an SI prefix: "12.4 us", "3.35 TB/s".
std::string withPrefix(double value, std::string_view unit);

/// 0 if the whole is.
double shareOf(uint64_t part, uint64_t whole);

/// "45%", "0.3%".
std::string percent(double share);

/// "+12.5%", "-0.03%".
std::string growth(double before, double after);

}  // namespace tilegauge::report
