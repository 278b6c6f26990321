#include "tools/report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <set>

#include "isa/base/text.h"
#include "tools/report/equivalence_text.h"
#include "tools/report/order.h"
#include "tools/report/steps.h"
#include "tools/report/table.h"
#include "tools/report/units.h"

namespace tilegauge::report {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kBarWidth = 20;
constexpr size_t kMostResources = 4;
constexpr size_t kMostStalls = 6;
constexpr size_t kMostLines = 3;
constexpr double kLeastLineShare = 0.01;
constexpr size_t kMostCalls = 6;
constexpr size_t kMostComparisons = 4;
constexpr size_t kMostUnitsOfAKind = 2;
constexpr size_t kMostTiles = 2;
constexpr size_t kMostMoves = 4;

std::string bar(double share) {
  return std::string(std::lround(std::clamp(share, 0.0, 1.0) * kBarWidth), '#');
}

std::string headline(const Report& report) {
  const auto errors = std::ranges::count(report.verdict.findings, Severity::Error, &Finding::severity);
  const size_t warnings = report.verdict.findings.size() - errors;
  std::string text = fmt::format("{} {}", nameOf(report.command), fmt::join(report.inputs, " "));
  if (!report.machine.empty()) text += " on " + report.machine;
  if (!report.settings.empty()) text += fmt::format(" ({})", fmt::join(report.settings, ", "));
  if (errors != 0) {
    text +=
        fmt::format(": {}FAILED with {}", report.isPartial ? "PARTIAL, and " : "", counted(errors, "error"));
  } else {
    text += report.isPartial    ? ": PARTIAL, with no verdict"
            : report.isCutShort ? ": no verdict"
                                : ": no errors";
  }
  if (warnings != 0) text += ", " + counted(warnings, "warning");
  if (!report.silenced.empty())
    text += fmt::format(", {} silenced", counted(report.silenced.size(), "finding"));
  return printable(text) + '\n';
}

Lines usageLines(const Timing& timing) {
  const sim::Cycle cycles = timing.total.cycles;
  std::vector<sim::Usage> usage = timing.total.usage;
  std::erase_if(usage, [](const sim::Usage& row) { return row.used == 0; });
  putLargestFirst(usage, [&](const sim::Usage& row) { return shareOfPeak(row, cycles); });
  // Arithmetic is what "peak" means to most, however little of it is used.
  const auto arithmetic =
      std::ranges::find_if(usage, [](const sim::Usage& row) { return row.unit.ends_with("OP"); });
  if (arithmetic != usage.end()) std::rotate(usage.begin(), arithmetic, arithmetic + 1);
  usage.resize(std::min(usage.size(), kMostResources));
  std::vector<Row> rows;
  for (const sim::Usage& row : usage) {
    const std::string unit = std::islower(row.unit[0]) != 0 ? "/s" : row.unit + "/s";
    rows.push_back({row.resource, percent(shareOfPeak(row, cycles)),
                    withPrefix(row.used / timing.secondsOf(cycles), unit),
                    "of " + withPrefix(row.peakPerCycle / timing.secondsOf(1), unit)});
  }
  return tabulate(rows, "lrrl");
}

std::string describe(const Limit& limit) {
  return limit.isResource ? fmt::format("{}, at {} of its peak", limit.name, percent(limit.share))
                          : fmt::format("{}, with {} of the cycles", limit.name, percent(limit.share));
}

Lines stallLines(const sim::Profile& profile) {
  std::vector<sim::Stall> stalls = profile.stalls;
  std::erase_if(stalls, [](const sim::Stall& stall) { return stall.cycles == 0; });
  if (stalls.size() > kMostStalls) {
    sim::Stall rest{counted(stalls.size() - kMostStalls + 1, "other reason")};
    for (; stalls.size() >= kMostStalls; stalls.pop_back()) rest.cycles += stalls.back().cycles;
    stalls.push_back(rest);
  }
  std::vector<Row> rows;
  for (const sim::Stall& stall : stalls) {
    const double share = shareOf(stall.cycles, profile.cycles);
    rows.push_back({stall.reason, grouped(stall.cycles), percent(share), bar(share)});
  }
  return tabulate(rows, "lrrl");
}

Lines hotLines(const sim::Profile& profile) {
  std::vector<Row> rows;
  for (const sim::LineCycles& line : profile.lines) {
    if (rows.size() == kMostLines || shareOf(line.cycles, profile.cycles) < kLeastLineShare) break;
    rows.push_back(
        {toString(line.location), percent(shareOf(line.cycles, profile.cycles)), line.location.note});
  }
  return tabulate(rows, "lrl");
}

/// The longest calls, in the order in which they ran.
Lines callLines(const Timing& timing) {
  if (timing.calls.size() == 1)
    return wrap(timing.calls[0].entry + ": " + timing.calls[0].placement, kTextWidth);
  std::vector<size_t> shown(timing.calls.size());
  std::iota(shown.begin(), shown.end(), 0);
  putLargestFirst(shown, [&](size_t i) { return timing.calls[i].profile.cycles; });
  shown.resize(std::min(shown.size(), kMostCalls));
  std::ranges::sort(shown);
  std::vector<Row> rows;
  for (const size_t i : shown) {
    const sim::CallOutcome& call = timing.calls[i];
    rows.push_back({std::to_string(i + 1), call.entry, withPrefix(timing.secondsOf(call.profile.cycles), "s"),
                    limitOf(call.profile).name, call.placement.substr(0, call.placement.find(','))});
  }
  Lines lines = tabulate(rows, "rlrll");
  if (shown.size() < timing.calls.size())
    lines.push_back("and " + counted(timing.calls.size() - shown.size(), "shorter call"));
  return lines;
}

Lines assumptionLines(const Timing& timing) {
  std::set<std::string> seen;
  Lines lines;
  for (const sim::CallOutcome& call : timing.calls) {
    for (const std::string& assumption : call.assumptions) {
      if (seen.insert(assumption).second) append(lines, wrap(assumption, kTextWidth));
    }
  }
  return lines;
}

Lines loadingLines(const Timing& timing) {
  const sim::Cycle cycles = timing.loadCycles();
  if (cycles == 0) return {};
  return {withPrefix(timing.secondsOf(cycles), "s") + ", not in the time"};
}

std::string timingText(const Timing& timing) {
  const sim::Profile& total = timing.total;
  std::string copies = withPrefix(timing.copies.toDevice, "B") + " to the device";
  if (timing.copies.fromDevice) copies += " and " + withPrefix(*timing.copies.fromDevice, "B") + " back";
  if (timing.hostCycles() != 0) copies += ": " + withPrefix(timing.secondsOf(timing.hostCycles()), "s");
  std::string text = section(
      "Time", {fmt::format("{}: {} cycles at {:g} MHz", withPrefix(timing.secondsOf(total.cycles), "s"),
                           grouped(total.cycles), timing.clockMhz)});
  if (total.cycles != 0) {
    text += section("Limited by", wrap(describe(limitOf(total)), kTextWidth)) +
            section("Of peak", usageLines(timing)) + section("Cycles", stallLines(total)) +
            section("Hot lines", hotLines(total));
  }
  text += section("Moves", moveLines(timing.calls, kMostMoves));
  if (timing.calls.size() == 1) {
    text += section("Units", unitLines(timing.calls[0], kMostUnitsOfAKind)) +
            section("Balance", spreadLines(timing.calls[0])) +
            section("Memory", fullestTileLines(timing.calls[0], kMostTiles));
  }
  return text + section(timing.calls.size() == 1 ? "Call" : "Calls", callLines(timing)) +
         section("Fusion", fusionLines(timing.fusions)) + section("Copies", {copies + ", not in the time"}) +
         section("Loading", loadingLines(timing)) + section("Assumed", assumptionLines(timing));
}

Lines describe(const Comparison& comparison) {
  std::string count =
      comparison.elements == 1 ? "matches" : fmt::format("all {} match", grouped(comparison.elements));
  if (comparison.mismatches != 0)
    count = fmt::format("{} of {} DIFFER from", grouped(comparison.mismatches), grouped(comparison.elements));
  const std::string head = fmt::format("{}: {} {}", comparison.buffer, count, comparison.against);
  if (comparison.rtol == 0 && comparison.atol == 0) return wrap(head + ", compared exactly", kTextWidth);
  Lines lines = wrap(fmt::format("{}, largest error {:.2g}, mean {:+.2g}", head, comparison.largestError,
                                 comparison.meanError),
                     kTextWidth);
  append(lines, wrap(fmt::format("  rtol {:.2g}, atol {:.2g}: {}", comparison.rtol, comparison.atol,
                                 comparison.toleranceReason),
                     kTextWidth));
  return lines;
}

Lines valueLines(std::vector<Comparison> comparisons) {
  if (comparisons.empty()) return {"not compared with anything"};
  putLargestFirst(comparisons, [](const Comparison& row) { return row.mismatches != 0; });
  const size_t shown = std::min(comparisons.size(), kMostComparisons);
  Lines lines;
  for (size_t i = 0; i < shown; ++i) append(lines, describe(comparisons[i]));
  if (shown < comparisons.size())
    lines.push_back("and " + counted(comparisons.size() - shown, "more buffer"));
  return lines;
}

/// A line for each rule. The findings themselves are diagnostics.
Lines findingLines(const std::vector<Finding>& findings) {
  std::vector<Row> rows;
  for (const Finding& finding : findings) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return row[0] == finding.rule; })) continue;
    const auto count = std::ranges::count(findings, finding.rule, &Finding::rule);
    rows.push_back({finding.rule, counted(count, finding.severity == Severity::Error ? "error" : "warning")});
    if (!finding.locations.empty())
      rows.back().push_back((count == 1 ? "at " : "first at ") + toString(finding.locations[0]));
  }
  return tabulate(rows, "lll");
}

}  // namespace

std::string toText(const Report& report) {
  const bool isRun = report.command == Command::Run;
  std::string text = headline(report) + (report.command == Command::Check ? "" : "\n");
  if (report.timing) text += timingText(*report.timing);
  if (report.equivalence) {
    for (const auto& [label, lines] : rowsOf(*report.equivalence, report, kTextWidth))
      text += section(label, lines);
  }
  if (isRun) text += section("Values", valueLines(report.comparisons));
  text += section("Findings", isRun && report.verdict.findings.empty()
                                  ? Lines{report.isPartial ? "none so far" : "none"}
                                  : findingLines(report.verdict.findings));
  text += section("Silenced", findingLines(report.silenced));
  Lines gaps;
  for (const NotChecked& gap : report.verdict.notChecked)
    append(gaps, wrap(gap.what + ": " + gap.why, kTextWidth));
  return text + section("Not checked", gaps);
}

std::string detailsOf(const Report& report) {
  if (!report.timing) return "";
  std::string text;
  for (size_t i = 0; i < report.timing->calls.size(); ++i) {
    const sim::CallOutcome& call = report.timing->calls[i];
    if (call.units.empty() && call.memory.empty() && call.steps.empty()) continue;
    text += '\n' +
            section(fmt::format("Call {}", i + 1), wrap(call.entry + ": " + call.placement, kTextWidth)) +
            section("Units", unitLines(call, SIZE_MAX)) + section("Steps", stepLines(call)) +
            section("Balance", spreadLines(call)) + section("Memory", memoryMapLines(call));
  }
  return text;
}

}  // namespace tilegauge::report
