#include "tools/report/result_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "isa/base/text.h"
#include "tools/report/table.h"
#include "tools/report/text.h"

namespace tilegauge::report {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t kMostFailures = 20;
constexpr size_t kMostNames = 5;

/// "data-race, deadlock".
std::string rulesOf(const Result& result, Severity severity) {
  if (!result.report) return "";
  std::set<std::string> rules;
  for (const Finding& finding : result.report->verdict.findings) {
    if (finding.severity == severity) rules.insert(finding.rule);
  }
  return fmt::to_string(fmt::join(rules, ", "));
}

std::string standingOf(const Result& result) {
  if (!result.baseline) return "";
  if (!result.baseline->cycles) return result.baseline->isNew ? "new" : "not comparable";
  const sim::Cycle before = *result.baseline->cycles;
  return result.cycles() == before ? "the same" : growth(before, result.cycles().value_or(0));
}

Lines cut(Lines lines, size_t most) {
  if (lines.size() <= most + 1) return lines;
  const size_t hidden = lines.size() - most;
  lines.resize(most);
  lines.push_back(fmt::format("and {} more", hidden));
  return lines;
}

/// "47 ok, 2 wrong".
std::string tallyOf(const Results& results) {
  std::map<Status, size_t> counts;
  for (const Result& result : results.each) ++counts[result.status()];
  Lines parts;
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, nameOf(status)));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string headline(const Results& results) {
  size_t warnings = 0;
  for (const Result& result : results.each) {
    if (result.report)
      warnings += std::ranges::count(result.report->verdict.findings, Severity::Warning, &Finding::severity);
  }
  return fmt::format("{} of {}: {}{}{}\n", nameOf(results.command), counted(results.each.size(), "input"),
                     results.isPartial()       ? "PARTIAL, with "
                     : results.exitCode() != 0 ? "FAILED, with "
                                               : "",
                     tallyOf(results), warnings == 0 ? "" : "; " + counted(warnings, "warning"));
}

Lines failureLines(const Results& results) {
  std::vector<Row> rows;
  for (const Result& result : results.each) {
    const Status status = result.status();
    if (status != Status::Ok && status != Status::NotRun && status != Status::Interrupted)
      rows.push_back({result.name(), std::string(nameOf(status)), rulesOf(result, Severity::Error)});
  }
  return cut(tabulate(rows, "lll"), kMostFailures);
}

/// "45 the same, 1 slower, 2 new".
std::string standingsOf(const Results& results) {
  const Lines kinds = {"the same", "faster", "slower", "new", "not comparable", "not judged"};
  std::map<std::string, size_t> counts;
  for (const Result& result : results.each) {
    const std::optional<Standing>& standing = result.baseline;
    const bool hasMoved = standing && standing->cycles && standing->cycles != result.cycles();
    ++counts[!standing                            ? "not judged"
             : !hasMoved                          ? standingOf(result)
             : result.cycles() < standing->cycles ? "faster"
                                                  : "slower"];
  }
  Lines parts;
  for (const std::string& kind : kinds) {
    if (counts.contains(kind)) parts.push_back(fmt::format("{} {}", counts.at(kind), kind));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string baselineText(const Results& results) {
  if (!results.baseline) return "";
  const BaselineNews& news = *results.baseline;
  const std::string file = printable(news.file);
  std::string text = results.isBatch ? section("Baseline", {file + ": " + standingsOf(results)}) : "";
  Lines gone;
  for (const std::string& name : news.gone) gone.push_back(printable(name));
  text += section(news.isUpdated.value_or(false) ? "Removed" : "Gone", cut(gone, kMostNames));
  if (!news.isUpdated) return text;
  const size_t kept = results.each.size() - results.count(Status::Ok);
  if (!*news.isUpdated) return text + section("Not updated", {file + " is as it was"});
  return text + section("Updated", {kept == 0 ? file
                                              : fmt::format("{}, but for the {} that did not pass", file,
                                                            counted(kept, "input"))});
}

}  // namespace

std::string diagnosticsOf(const Result& result) {
  std::string text = printable(result.printed, "\n\t");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  const Location input{result.path, result.line};
  if (result.report) {
    for (const Finding& finding : result.report->verdict.findings) text += toText(finding);
  }
  if (result.failure) return text + toText(Error(result.failure->where, result.failure->message));
  if (result.status() == Status::Interrupted ||
      (result.status() == Status::NoVerdict && result.report->isCutShort))
    return text + toText(Error(input, result.reason()));
  if (result.status() != Status::NoVerdict) return text;
  for (const NotChecked& gap : result.report->verdict.notChecked)
    text += toText(Error(input, fmt::format("--strict, and not checked: {}: {}", gap.what, gap.why)));
  return text;
}

std::string toText(const Result& result) {
  if (!result.report) return "";
  const auto named = [&](Report part) {
    part.inputs = {result.name()};
    return part;
  };
  std::string text = result.line == 0 ? toText(*result.report) : toText(named(*result.report));
  if (!result.baseline || !result.baseline->cycles) return text;
  return text + section("Baseline", {fmt::format("{} cycles; this run: {}", grouped(*result.baseline->cycles),
                                                 standingOf(result))});
}

std::string lineOf(const Result& result, size_t width) {
  std::string line =
      fmt::format("{:<{}}  {:<11}  {:<9}", printable(result.name()), width, nameOf(result.status()),
                  result.report ? printable(result.report->machine) : "");
  Lines remarks;
  if (const std::optional<sim::Cycle> cycles = result.cycles()) {
    const Timing& timing = *result.report->timing;
    line +=
        fmt::format("  {:>11} cycles  {:>7}", grouped(*cycles), withPrefix(timing.secondsOf(*cycles), "s"));
    remarks = {result.baseline ? fmt::format("{:>8}", standingOf(result)) : "", limitOf(timing.total).name};
  }
  remarks.push_back(rulesOf(result, Severity::Error));
  for (const std::string& remark : remarks) line += remark.empty() ? "" : "  " + remark;
  return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
}

std::string summaryOf(const Results& results) {
  if (!results.isBatch) return baselineText(results);
  std::vector<Row> leftOut;
  leftOut.reserve(results.leftOut.size());
  for (const auto& [path, kind] : results.leftOut) leftOut.push_back({path, kind});
  return '\n' + headline(results) + section("Failed", failureLines(results)) + baselineText(results) +
         section("Left out", cut(tabulate(leftOut, "ll"), kMostNames));
}

}  // namespace tilegauge::report
