#include <algorithm>
#include <map>
#include <span>

#include "isa/base/text.h"
#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/order.h"
#include "tools/report/table.h"

namespace tilegauge::report::html {
namespace {

/// After that many reasons, those with less than that share have one row.
constexpr size_t kLeastReasons = 8;
constexpr double kLeastShare = 0.01;

constexpr size_t kMostLines = 40;
/// Lines that are this close are shown with those between them.
constexpr uint32_t kLongestGap = 3;

/// For each line of a file, its cycles.
using LinesOfAFile = std::map<uint32_t, sim::Cycle>;

Markup listingOf(const std::string& file, const LinesOfAFile& lines, const sim::Profile& profile,
                 const Sources& sources) {
  const auto codeAt = [&](uint32_t line) { return codeOf(sources.lineOf(file, line).value_or("")); };
  const bool hasText = std::ranges::any_of(
      lines, [&](const auto& line) { return sources.lineOf(file, line.first).has_value(); });
  Markup rows;
  uint32_t last = 0;
  for (const auto& [line, cycles] : lines) {
    const bool isClose = last != 0 && hasText && line - last <= kLongestGap + 1;
    for (uint32_t between = last + 1; isClose && between < line; ++between) {
      rows +=
          markup("<tr class=\"near\"><td colspan=\"3\"></td><td class=\"n line\">{}</td><td>{}</td></tr>\n",
                 between, codeAt(between));
    }
    const sim::Cycle longest = profile.lines.front().cycles;
    rows += markup(
        "<tr class=\"{}{}\"><td class=\"n\">{}</td><td class=\"n\">{}</td><td class=\"gauge\">{}</td>"
        "<td class=\"n line\">{}</td><td class=\"text\">{}</td></tr>\n",
        2 * cycles >= longest ? "hot" : "warm", last == 0 || isClose || !hasText ? "" : " apart",
        grouped(cycles), percent(shareOf(cycles, profile.cycles)), bar(shareOf(cycles, longest), "work"),
        line == 0 ? "?" : std::to_string(line), codeAt(line));
    last = line;
  }
  return markup(
      "<div class=\"listing\"><h3><code>{}</code></h3>\n{}</div>\n", file.empty() ? "no file" : file,
      table({">Cycles", ">Share", "", ">Line", hasText ? "Source" : "Its text is not beside the inputs"},
            rows));
}

}  // namespace

Markup stallsOf(const sim::Profile& profile, const Palette& palette) {
  std::vector<sim::Stall> stalls = profile.stalls;
  const auto isSmall = [&](const sim::Stall& stall) {
    return shareOf(stall.cycles, profile.cycles) < kLeastShare;
  };
  const size_t kept = std::max<size_t>(std::ranges::find_if(stalls, isSmall) - stalls.begin(), kLeastReasons);
  std::string folded;
  if (stalls.size() > kept + 1) {
    sim::Stall rest = {counted(stalls.size() - kept, "other reason")};
    for (const sim::Stall& stall : std::span(stalls).subspan(kept)) {
      folded += fmt::format("{}{} {}", folded.empty() ? "" : "; ", stall.reason, grouped(stall.cycles));
      rest.cycles += stall.cycles;
    }
    stalls.resize(kept);
    stalls.push_back(rest);
  }
  Markup rows;
  for (const sim::Stall& stall : stalls) {
    const double share = shareOf(stall.cycles, profile.cycles);
    const std::string colour = palette.classOf(stall.reason);
    rows += markup(
        "<tr><td>{}</td><td class=\"n\">{}</td><td class=\"n\">{}</td><td class=\"gauge\">{}</td>"
        "<td class=\"meaning\">{}</td></tr>\n",
        key(colour, stall.reason), grouped(stall.cycles), percent(share),
        bar(shareOf(stall.cycles, profile.stalls.front().cycles), colour),
        &stall == &stalls.back() && !folded.empty() ? folded : meaningOf(stall.reason).text);
  }
  if (rows.empty()) return {};
  return remark(fmt::format(
             "Each of the {} cycles has one reason, as a mean over the units that work side by side.",
             grouped(profile.cycles))) +
         stackedBar(profile, palette) + table({"Reason", ">Cycles", ">Share", "", ""}, rows);
}

Markup usageOf(const Timing& timing) {
  const sim::Cycle cycles = timing.total.cycles;
  std::vector<sim::Usage> usage = timing.total.usage;
  std::erase_if(usage, [&](const sim::Usage& row) { return shareOfPeak(row, cycles) <= 0; });
  putLargestFirst(usage, [&](const sim::Usage& row) { return shareOfPeak(row, cycles); });
  Markup rows;
  for (const sim::Usage& row : usage) {
    const double share = shareOfPeak(row, cycles);
    rows += markup(
        "<tr><td class=\"word\">{}</td><td class=\"n\">{}</td><td class=\"gauge\">{}</td><td "
        "class=\"n\">{}</td>"
        "<td class=\"n faint\">{}</td></tr>\n",
        row.resource, percent(share), bar(share, isArithmetic(row) ? "work" : "move"),
        rateOf(row.used / timing.secondsOf(cycles), row.unit),
        rateOf(row.peakPerCycle / timing.secondsOf(1), row.unit));
  }
  return table({"Resource", ">Of peak", "", ">Rate", ">Peak"}, rows);
}

Markup linesOf(const sim::Profile& profile, const Sources& sources) {
  std::vector<std::string> files;
  std::map<std::string, LinesOfAFile> lines;
  sim::Cycle shown = 0;
  for (size_t i = 0; i < std::min(profile.lines.size(), kMostLines); ++i) {
    const auto& [place, cycles] = profile.lines[i];
    if (!lines.contains(place.file)) files.push_back(place.file);
    lines[place.file][place.line] += cycles;
    shown += cycles;
  }
  if (files.empty()) return {};
  Markup body = remark(
      shown >= profile.cycles
          ? "A line is charged with its work and with the waits before it."
          : fmt::format("A line is charged with its work and with the waits before it. These hold {} of the "
                        "cycles; launches and shorter lines have the rest.",
                        percent(shareOf(shown, profile.cycles))));
  for (const std::string& file : files) body += listingOf(file, lines.at(file), profile, sources);
  return body;
}

}  // namespace tilegauge::report::html
