#include "tools/report/html/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/text.h"
#include "tools/report/html/lanes.h"
#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/html/style.h"
#include "tools/report/order.h"
#include "tools/report/table.h"
#include "tools/report/text.h"

namespace tilegauge::report {
namespace html {
namespace {

constexpr size_t kMostInputsNamed = 3;

struct Section {
  std::string_view id;
  std::string_view title;
  Markup body;
};

struct Judgement {
  /// A class of page.css.
  std::string_view tone;
  std::string text;
};

Judgement judgementOf(const Report& report) {
  const size_t errors = std::ranges::count(report.verdict.findings, Severity::Error, &Finding::severity);
  const size_t warnings = report.verdict.findings.size() - errors;
  std::string tail = warnings == 0 ? "" : ", " + counted(warnings, "warning");
  if (!report.silenced.empty())
    tail += fmt::format(", {} silenced", counted(report.silenced.size(), "finding"));
  if (errors != 0) return {"error", "Failed with " + counted(errors, "error") + tail};
  if (report.isPartial) return {"warning", "Partial, with no verdict" + tail};
  if (report.isCutShort) return {"warning", "No verdict" + tail};
  return {warnings == 0 ? "pass" : "warning", "No errors" + tail};
}

std::string subjectOf(const Report& report) {
  const std::vector<std::string>& inputs = report.inputs;
  std::string text =
      fmt::format("{} {}", nameOf(report.command),
                  fmt::join(inputs.begin(), inputs.begin() + std::min(inputs.size(), kMostInputsNamed), " "));
  if (inputs.size() > kMostInputsNamed) text += fmt::format(" and {} more", inputs.size() - kMostInputsNamed);
  if (!report.machine.empty()) text += " on " + report.machine;
  if (!report.settings.empty()) text += fmt::format(" ({})", fmt::join(report.settings, ", "));
  return text;
}

Markup figure(std::string_view label, std::string_view value, std::string_view detail) {
  return markup("<div><dt>{}</dt><dd><b>{}</b> <span>{}</span></dd></div>\n", label, value, detail);
}

Markup timeFigures(const Timing& timing, bool isPartial) {
  const sim::Profile& total = timing.total;
  Markup figures = figure(isPartial ? "Time so far" : "Time", timeOf(timing.secondsOf(total.cycles)),
                          fmt::format("{} cycles at {:g} MHz", grouped(total.cycles), timing.clockMhz));
  if (const Limit limit = limitOf(total); !limit.name.empty()) {
    figures += figure("Limited by", limit.name,
                      limit.isResource ? fmt::format("at {} of its peak", percent(limit.share))
                                       : fmt::format("with {} of the cycles", percent(limit.share)));
  }
  if (const sim::Usage* usage = mainArithmeticOf(total)) {
    figures +=
        figure("Arithmetic", rateOf(usage->used / timing.secondsOf(total.cycles), usage->unit),
               fmt::format("{} of the {} peak", percent(shareOfPeak(*usage, total.cycles)), usage->resource));
  }
  return figures;
}

Markup valueFigure(const Report& report) {
  if (report.comparisons.empty()) {
    if (!report.timing && report.verdict.hasError()) return {};
    return figure("Values", "not compared",
                  report.command == Command::Estimate ? "an estimate has none" : "");
  }
  uint64_t elements = 0;
  uint64_t mismatches = 0;
  for (const Comparison& comparison : report.comparisons) {
    elements += comparison.elements;
    mismatches += comparison.mismatches;
  }
  return figure(
      "Values", mismatches == 0 ? "all match" : grouped(mismatches) + " differ",
      fmt::format("{} compared, in {}", grouped(elements), counted(report.comparisons.size(), "buffer")));
}

Markup figuresOf(const Report& report, const Sketch* sketch) {
  // Several inputs have no figures in common, and `equiv` has two.
  if (report.command == Command::Check || report.inputs.size() > 1) return {};
  Markup figures;
  if (report.timing) {
    figures = timeFigures(*report.timing, report.isPartial);
  } else if (const sim::Cycle cycles = sketch == nullptr ? 0 : sketch->recording().cycles(); cycles != 0) {
    figures = figure("Stopped after", timeOf(cycles / (sketch->recording().clockMhz() * 1e6)),
                     grouped(cycles) + " cycles");
  }
  figures += valueFigure(report);
  return figures.empty() ? figures : markup("<dl class=\"figures\">\n{}</dl>\n", figures);
}

/// The profile's reasons rank first. Units that it does not cover, such as DMA channels, may have others.
Palette paletteOf(const sim::Profile& profile, const Sketch* sketch) {
  std::vector<sim::Stall> reasons = profile.stalls;
  if (sketch == nullptr) return Palette(reasons);
  std::map<std::string, sim::Cycle> sums;
  for (const Lane& lane : lanesOf(*sketch)) {
    for (const sim::Stall& stall : reasonsOf(lane)) sums[stall.reason] += stall.cycles;
  }
  std::vector<sim::Stall> others;
  others.reserve(sums.size());
  for (const auto& [reason, cycles] : sums) others.push_back({reason, cycles});
  putLargestFirst(others, &sim::Stall::cycles);
  reasons.insert(reasons.end(), others.begin(), others.end());
  return Palette(reasons);
}

Markup appendixOf(const Report& report) {
  Markup text;
  const std::string whole = toText(report);
  for (size_t at = 0, end = 0; at < whole.size(); at = end + 1) {
    end = std::min(whole.find('\n', at), whole.size());
    text += markup("{}\n", std::string_view(whole).substr(at, end - at));
  }
  const Markup counters = countersOf(report);
  return (counters.empty() ? counters
                           : markup("<details><summary>Counters</summary>\n{}</details>\n", counters)) +
         markup("<details><summary>The report as text</summary>\n<pre>{}</pre></details>\n", text);
}

std::vector<Section> sectionsOf(const Report& report, const Sources& sources, const Sketch* sketch) {
  const Timing timing = report.timing.value_or(Timing());
  const Totals totals = sketch != nullptr && sketch->totals() ? *sketch->totals() : totalsOf(timing.calls);
  const bool maySample = report.command == Command::Estimate && !report.isFull;
  const Palette palette = paletteOf(totals.profile, sketch);
  std::vector<Section> sections = {
      {"findings", "Findings", findingsOf(report.verdict, sources)},
      {"equivalence", "Equivalence", equivalenceOf(report)},
      {"not-checked", "Not checked", gapsOf(report.verdict.notChecked)},
      {"stalls", "Stalls by reason", stallsOf(timing.total, palette)},
      {"roofline", "Roofline", rooflineOf(timing)},
      {"timeline", "Timeline", sketch == nullptr ? Markup() : timelineOf(*sketch, palette, maySample)},
      {"tiles", "Heat maps", heatMapsOf(totals, sources, maySample)},
      {"lines", "Cycles by source line", report.timing ? linesOf(totals.profile, sources) : Markup()},
      {"steps", "Longest steps", stepsOf(timing)},
      {"calls", "Calls", callsOf(timing, palette)},
      {"values", "Values", report.equivalence ? Markup() : valuesOf(report.comparisons)},
      {"assumed", "Assumed", assumptionsOf(timing)},
      {"details", "Details", appendixOf(report)}};
  std::erase_if(sections, [](const Section& section) { return section.body.empty(); });
  return sections;
}

}  // namespace
}  // namespace html

std::string toHtml(const Report& report, const Sources& sources, const Sketch* sketch) {
  Markup links;
  Markup body;
  for (const auto& [id, title, content] : html::sectionsOf(report, sources, sketch)) {
    links += markup(R"(<a href="#{}">{}</a>)", id, title);
    body += markup("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
  }
  const auto [tone, judgement] = html::judgementOf(report);
  const Markup notice = {report.isPartial
                             ? "<p class=\"notice\">This report is partial. The run was ended early, "
                               "and the page covers only what had been simulated.</p>\n"
                             : ""};
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: tilegauge {1}</title>
<style>
{2}</style>
</head>
<body>
<header>
<h1 class="{3}">{0}</h1>
<p class="subject"><code><b>tilegauge</b> {1}</code></p>
{4}{5}<nav>{6}</nav>
</header>
<main>
{7}</main>
</body>
</html>
)",
                judgement, html::subjectOf(report), Markup{html::styleSheet()}, tone, notice,
                html::figuresOf(report, sketch), links, body)
      .text;
}

}  // namespace tilegauge::report
