#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/report/html/reasons.h"
#include "tools/report/html/sources.h"
#include "tools/report/markup.h"

// What several sections are made of.
namespace tilegauge::report::html {

/// "17.4 µs".
std::string timeOf(double seconds);

/// "11.6 TFLOP/s", or for a count of instructions or the like "255 G/s".
std::string rateOf(double perSecond, const std::string& unit);

/// Whether it counts operations of arithmetic.
bool isArithmetic(const sim::Usage& usage);

/// The arithmetic that comes closest to its peak. Integer instructions count only where there is no other.
/// Null if none was used.
const sim::Usage* mainArithmeticOf(const sim::Profile& profile);

Markup bar(double share, std::string_view colour);

/// One bar that the reasons share.
Markup stackedBar(const sim::Profile& profile, const Palette& palette);

/// A colour, and what it stands for.
Markup key(std::string_view colour, std::string_view text, std::string_view tip = "");

Markup remark(std::string_view text);

/// "and 3 more calls", or empty if all are shown.
Markup omission(size_t all, size_t shown, std::string_view noun);

/// A heading that starts with '>' is that of a column of numbers.
Markup table(const std::vector<std::string_view>& headings, const Markup& rows);

/// Empty if the place is not known.
Markup placeOf(const Location& location);

/// A line of source, with its tabs as spaces.
Markup codeOf(std::string_view line);

/// The line of a place, with `context` lines on each side. Empty if the text is not to be had.
Markup excerptOf(const Location& location, const Sources& sources, uint32_t context);

}  // namespace tilegauge::report::html
