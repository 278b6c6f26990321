#include <algorithm>
#include <numeric>
#include <set>

#include "tools/report/equivalence_text.h"
#include "tools/report/html/parts.h"
#include "tools/report/html/sections.h"
#include "tools/report/order.h"
#include "tools/report/table.h"

namespace tilegauge::report::html {
namespace {

constexpr size_t kMostRows = 100;
constexpr size_t kMostSteps = 20;

/// The indices of the `most` largest of `count` things, in their own order.
template <typename Size>
std::vector<size_t> largestOf(size_t count, size_t most, Size size) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  putLargestFirst(indices, size);
  indices.resize(std::min(count, most));
  std::ranges::sort(indices);
  return indices;
}

Markup listOf(const std::vector<Markup>& items, std::string_view noun) {
  Markup list;
  for (size_t i = 0; i < std::min(items.size(), kMostRows); ++i) list += markup("<li>{}</li>\n", items[i]);
  return list.empty() ? list : markup("<ul>\n{}</ul>\n{}", list, omission(items.size(), kMostRows, noun));
}

}  // namespace

Markup callsOf(const Timing& timing, const Palette& palette) {
  const std::vector<sim::CallOutcome>& calls = timing.calls;
  Markup rows;
  for (const size_t i :
       largestOf(calls.size(), kMostRows, [&](size_t i) { return calls[i].profile.cycles; })) {
    const sim::Profile& profile = calls[i].profile;
    sim::Profile sorted = {profile.cycles, profile.stalls};
    putLargestFirst(sorted.stalls, &sim::Stall::cycles);
    rows += markup(
        "<tr><td class=\"n faint\">{}</td><td><code>{}</code></td><td class=\"n\">{}</td><td "
        "class=\"n\">{}</td>"
        "<td class=\"n\">{}</td><td class=\"gauge\">{}</td><td class=\"word\">{}</td>"
        "<td class=\"faint prose\">{}</td></tr>\n",
        i + 1, calls[i].entry, timeOf(timing.secondsOf(profile.cycles)), grouped(profile.cycles),
        percent(shareOf(profile.cycles, timing.total.cycles)), stackedBar(sorted, palette),
        limitOf(profile).name, calls[i].placement);
  }
  return table({">", "Entry", ">Time", ">Cycles", ">Share", "Reasons", "Limited by", "Placement"}, rows) +
         omission(calls.size(), kMostRows, "shorter call");
}

Markup stepsOf(const Timing& timing) {
  std::vector<const sim::StepProfile*> steps;
  sim::Cycle longest = 0;
  for (const sim::CallOutcome& call : timing.calls) {
    for (const sim::StepProfile& step : call.steps) {
      // Copies from and to the host are no part of the time.
      if (step.kind == "host") continue;
      steps.push_back(&step);
      longest = std::max(longest, step.cycles);
    }
  }
  Markup rows;
  for (const size_t i : largestOf(steps.size(), kMostSteps, [&](size_t i) { return steps[i]->cycles; })) {
    const sim::StepProfile& step = *steps[i];
    rows += markup(
        "<tr><td>{}</td><td class=\"n\">{}</td><td class=\"gauge\">{}</td><td class=\"n\">{}</td>"
        "<td class=\"n\">{}</td><td class=\"n\">{}</td><td class=\"n\">{}</td>"
        "<td class=\"prose\">{}{} {}</td></tr>\n",
        step.kind, grouped(step.cycles), bar(shareOf(step.cycles, longest), Palette({}).classOf(step.kind)),
        grouped(step.executions), step.bytes == 0 ? "" : grouped(step.bytes), grouped(step.tiles),
        percent(step.balance), step.isImplicit ? "implicit: " : "", step.what, placeOf(step.location));
  }
  if (rows.empty()) return {};
  return remark("In the program's order. Balance is the tiles' mean time over the slowest one's.") +
         table({"Step", ">Cycles", "", ">Times", ">Bytes", ">Tiles", ">Balance", "What"}, rows) +
         omission(steps.size(), kMostSteps, "shorter step");
}

Markup valuesOf(const std::vector<Comparison>& comparisons) {
  Markup rows;
  const auto differs = [&](size_t i) { return comparisons[i].mismatches != 0; };
  for (const size_t i : largestOf(comparisons.size(), kMostRows, differs)) {
    const Comparison& row = comparisons[i];
    const std::string tolerance =
        row.rtol == 0 && row.atol == 0
            ? "compared exactly"
            : fmt::format("rtol {:.2g}, atol {:.2g}: {}", row.rtol, row.atol, row.toleranceReason);
    rows += markup(
        "<tr><td><code>{}</code></td><td class=\"word {}\"><b>{}</b></td><td>{}</td><td "
        "class=\"n\">{:.2g}</td>"
        "<td class=\"n\">{:+.2g}</td><td class=\"faint prose\">{}</td></tr>\n",
        row.buffer, differs(i) ? "error" : "pass",
        differs(i)          ? fmt::format("{} of {} differ", grouped(row.mismatches), grouped(row.elements))
        : row.elements == 1 ? "matches"
                            : fmt::format("all {} match", grouped(row.elements)),
        row.against, row.largestError, row.meanError, tolerance);
  }
  return table({"Buffer", "Elements", "Held against", ">Largest error", ">Mean error", "Tolerance"}, rows) +
         omission(comparisons.size(), kMostRows, "buffer");
}

Markup equivalenceOf(const Report& report) {
  if (!report.equivalence) return {};
  Markup rows;
  for (const auto& [label, lines] : rowsOf(*report.equivalence, report, SIZE_MAX)) {
    if (lines.empty()) continue;
    rows += markup("<dt>{}</dt><dd>", label);
    for (const std::string& line : lines) rows += markup("<p>{}</p>", line);
    rows += {"</dd>\n"};
  }
  return markup("<dl class=\"rows\">\n{}</dl>\n", rows);
}

Markup gapsOf(const std::vector<NotChecked>& gaps) {
  std::vector<Markup> items;
  items.reserve(gaps.size());
  for (const NotChecked& gap : gaps) items.push_back(markup("<b>{}</b>: {}", gap.what, gap.why));
  return listOf(items, "check");
}

Markup assumptionsOf(const Timing& timing) {
  std::set<std::string> seen;
  std::vector<Markup> items;
  for (const sim::CallOutcome& call : timing.calls) {
    for (const std::string& assumption : call.assumptions) {
      if (seen.insert(assumption).second) items.push_back(markup("{}", assumption));
    }
  }
  return listOf(items, "assumption");
}

Markup countersOf(const Report& report) {
  Markup rows;
  for (const auto& [name, count] : report.counters)
    rows += markup("<tr><td><code>{}</code></td><td class=\"n\">{}</td></tr>\n", name, grouped(count));
  return table({"Counter", ">Count"}, rows);
}

}  // namespace tilegauge::report::html
