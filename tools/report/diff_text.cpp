#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "isa/base/text.h"
#include "tools/report/diff.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kMostStalls = 8;
constexpr size_t kMostRows = 5;
constexpr double kLeastShare = 0.005;

std::string count(double value) { return grouped(static_cast<uint64_t>(std::min(std::abs(value), 0x1p63))); }

Lines rest(Lines lines, size_t all) {
  if (lines.size() < all) lines.push_back(fmt::format("and {} more", all - lines.size()));
  return lines;
}

Lines countLines(const std::vector<Change>& changes, size_t most) {
  std::vector<Row> rows;
  for (const Change& change : changes) {
    if (rows.size() == most) break;
    rows.push_back({change.name, change.a ? count(*change.a) : "-", "->", change.b ? count(*change.b) : "-",
                    (change.growth() > 0 ? '+' : '-') + count(change.growth())});
  }
  return rest(tabulate(rows, "lrlrr"), changes.size());
}

Lines shareLines(const std::vector<Change>& changes) {
  std::vector<Row> rows;
  for (const Change& change : changes) {
    if (rows.size() < kMostRows && std::abs(change.growth()) >= kLeastShare)
      rows.push_back({change.name, percent(change.a.value_or(0)), "->", percent(change.b.value_or(0))});
  }
  return tabulate(rows, "lrlr");
}

Lines verdictLines(const Verdict& verdict) {
  Lines lines;
  const size_t shown = std::min(verdict.findings.size(), kMostRows);
  for (size_t i = 0; i < shown; ++i) {
    const Finding& finding = verdict.findings[i];
    append(lines,
           wrap(fmt::format(
                    "{}{}: {} [{}]", finding.locations.empty() ? "" : toString(finding.locations[0]) + ": ",
                    finding.severity == Severity::Error ? "error" : "warning", finding.message, finding.rule),
                kTextWidth));
  }
  if (shown < verdict.findings.size())
    lines.push_back(fmt::format("and {} more", verdict.findings.size() - shown));
  for (const NotChecked& gap : verdict.notChecked)
    append(lines, wrap(fmt::format("not checked: {}: {}", gap.what, gap.why), kTextWidth));
  return lines;
}

bool hasClocks(const Pairing& pairing) {
  return pairing.a->report->timing->clockMhz > 0 && pairing.b->report->timing->clockMhz > 0;
}

/// What to hold the two times by. Cycles say nothing of two clocks.
std::array<double, 2> timesOf(const Pairing& pairing) {
  const Timing& a = *pairing.a->report->timing;
  const Timing& b = *pairing.b->report->timing;
  if (hasClocks(pairing)) return {a.secondsOf(a.total.cycles), b.secondsOf(b.total.cycles)};
  return {static_cast<double>(a.total.cycles), static_cast<double>(b.total.cycles)};
}

bool isTimed(const Pairing& pairing) {
  return pairing.a && pairing.b && pairing.a->cycles() && pairing.b->cycles();
}

/// One of a few words, by which a batch is counted.
std::string kindOf(const Pairing& pairing) {
  if (!pairing.a || !pairing.b) return pairing.a ? "only in A" : "only in B";
  if (!pairing.hasChanged()) return "the same";
  if (pairing.a->status() != pairing.b->status())
    return pairing.b->status() == Status::Ok ? "mended" : "failing";
  if (!isTimed(pairing)) return "changed";
  const auto [a, b] = timesOf(pairing);
  return a == b ? "changed" : a < b ? "slower" : "faster";
}

std::string outcomeOf(const Pairing& pairing) {
  if (!pairing.a || !pairing.b || !pairing.hasChanged()) return kindOf(pairing);
  Lines parts;
  if (pairing.a->status() != pairing.b->status())
    parts.push_back(fmt::format("{} -> {}", nameOf(pairing.a->status()), nameOf(pairing.b->status())));
  if (isTimed(pairing)) {
    const auto [a, b] = timesOf(pairing);
    parts.push_back(a == b ? "the same time"
                           : fmt::format("{}, {}", a < b ? "slower" : "faster", growth(a, b)));
  }
  return parts.empty() ? "changed" : fmt::to_string(fmt::join(parts, "; "));
}

std::string describe(const Result& result) {
  if (!result.report) return fmt::format("{}: {}", result.name(), result.reason());
  const Report& report = *result.report;
  std::string text = fmt::format("{} {}", nameOf(report.command), result.name());
  if (!report.machine.empty()) text += " on " + report.machine;
  if (!report.settings.empty()) text += fmt::format(" ({})", fmt::join(report.settings, ", "));
  return report.isPartial ? text + ": PARTIAL" : text;
}

Lines timeLines(const Pairing& pairing) {
  const auto cyclesOf = [](const Result& result) {
    return result.cycles() ? grouped(*result.cycles()) : "none";
  };
  if (!pairing.a->cycles() && !pairing.b->cycles()) return {};
  std::string line = fmt::format("{} -> {} cycles", cyclesOf(*pairing.a), cyclesOf(*pairing.b));
  if (isTimed(pairing) && hasClocks(pairing)) {
    const auto [a, b] = timesOf(pairing);
    line = fmt::format("{} -> {}: {}", withPrefix(a, "s"), withPrefix(b, "s"), line);
  }
  return {line};
}

Lines limitLines(const Pairing& pairing) {
  const sim::Profile& a = pairing.a->report->timing->total;
  const sim::Profile& b = pairing.b->report->timing->total;
  if (a.usage.empty() || b.usage.empty() || limitOf(a).name == limitOf(b).name) return {};
  return wrap(limitOf(a).name + " -> " + limitOf(b).name, kTextWidth);
}

std::string detailsOf(const Pairing& pairing, bool hasTables) {
  const Difference& difference = pairing.difference;
  std::string text = section("Time", timeLines(pairing));
  if (!difference.caveat.empty())
    text += section("Note", wrap(fmt::format("A {}, so the program need not be the cause", difference.caveat),
                                 kTextWidth));
  if (pairing.b->failure) text += section("Error", wrap(pairing.b->reason(), kTextWidth));
  if (isTimed(pairing)) {
    text +=
        section("Why", wrap(causeOf(difference), kTextWidth)) + section("Limited by", limitLines(pairing));
    if (hasTables) {
      text += section("Cycles", countLines(difference.stalls, kMostStalls)) +
              section("Of peak", shareLines(difference.usage)) +
              section("Calls", countLines(difference.calls, kMostRows)) +
              section("Lines", countLines(difference.lines, kMostRows)) +
              section("Units", countLines(difference.units, kMostRows)) +
              section("Counters", countLines(difference.counters, SIZE_MAX));
    }
  }
  return text + section("New", verdictLines(difference.added)) +
         section("Gone", verdictLines(difference.removed));
}

std::string tallyOf(const Diff& diff) {
  std::map<std::string, size_t> counts;
  for (const Pairing& pairing : diff.pairings) ++counts[kindOf(pairing)];
  Lines parts;
  for (const char* kind :
       {"failing", "slower", "faster", "mended", "changed", "the same", "only in A", "only in B"}) {
    if (counts.contains(kind)) parts.push_back(fmt::format("{} {}", counts.at(kind), kind));
  }
  return parts.empty() ? "no inputs" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string toText(const Diff& diff, bool hasDetails) {
  std::string text = printable(fmt::format("diff {} {}: {}", diff.files[0], diff.files[1],
                                           diff.isBatch ? tallyOf(diff) : outcomeOf(diff.pairings.at(0)))) +
                     '\n';
  for (const Pairing& pairing : diff.pairings) {
    if (!diff.isBatch) {
      text += '\n' + section("A", wrap(describe(*pairing.a), kTextWidth)) +
              section("B", wrap(describe(*pairing.b), kTextWidth));
    } else if (pairing.hasChanged()) {
      text += fmt::format("\n{}: {}\n", printable((pairing.b ? pairing.b : pairing.a)->name()),
                          outcomeOf(pairing));
    } else {
      continue;
    }
    if (pairing.a && pairing.b) text += detailsOf(pairing, !diff.isBatch || hasDetails);
  }
  return text;
}

}  // namespace tilegauge::report
