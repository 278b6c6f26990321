#include "tools/report/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/report/order.h"
#include "tools/report/paths.h"
#include "tools/report/table.h"

namespace tilegauge::report {
namespace {

using Figures = std::map<std::string, double>;
using Renames = std::map<std::string, std::string>;

std::vector<Change> changesOf(const Figures& a, const Figures& b) {
  std::map<std::string, Change> all;
  for (const auto& [name, value] : a) all[name] = {name, value};
  for (const auto& [name, value] : b) all[name] = {name, all[name].a, value};
  std::vector<Change> changes;
  for (const auto& [name, change] : all) {
    if (change.growth() != 0) changes.push_back(change);
  }
  putLargestFirst(changes, [](const Change& change) { return std::abs(change.growth()); });
  return changes;
}

Figures stallsOf(const Timing& timing) {
  Figures figures;
  for (const sim::Stall& stall : timing.total.stalls) figures[stall.reason] += stall.cycles;
  return figures;
}

Figures usageOf(const Timing& timing) {
  Figures figures;
  for (const sim::Usage& usage : timing.total.usage)
    figures[usage.resource] = shareOfPeak(usage, timing.total.cycles);
  return figures;
}

/// The launches of one entry count as one, so that a launch more or less does not shift all others.
Figures callsOf(const Timing& timing) {
  Figures figures;
  for (const sim::CallOutcome& call : timing.calls) figures[call.entry] += call.profile.cycles;
  return figures;
}

Figures unitsOf(const Timing& timing) {
  Figures figures;
  for (const sim::CallOutcome& call : timing.calls) {
    for (const sim::UnitProfile& unit : call.units) {
      figures[unit.name + ": busy"] += unit.busy;
      for (const sim::Stall& stall : unit.stalls) figures[unit.name + ": " + stall.reason] += stall.cycles;
    }
  }
  return figures;
}

Figures linesOf(const Timing& timing, const Renames& renames = {}) {
  Figures figures;
  for (const auto& [place, cycles] : timing.total.lines)
    figures[toString({renames.contains(place.file) ? renames.at(place.file) : place.file, place.line})] +=
        cycles;
  return figures;
}

/// A's files by B's names, where they are the same files in another folder, or two versions of one program.
Renames renamesOf(const Timing& a, const Timing& b) {
  const auto filesOf = [](const Timing& timing) {
    std::set<std::string> files;
    for (const sim::LineCycles& line : timing.total.lines) files.insert(line.location.file);
    return std::vector(files.begin(), files.end());
  };
  std::vector<std::string> before = filesOf(a);
  std::vector<std::string> after = filesOf(b);
  Renames renames = pairPaths(before, after);
  for (const auto& [from, to] : renames) {
    std::erase(before, from);
    std::erase(after, to);
  }
  if (before.size() == 1 && after.size() == 1) renames[before[0]] = after[0];
  return renames;
}

/// Takes from both lists the rows that have a twin in the other.
template <typename Row, typename Key>
void dropTwins(std::vector<Row>& a, std::vector<Row>& b, Key keyOf) {
  std::map<std::string, std::array<size_t, 2>> counts;
  for (const Row& row : a) ++counts[keyOf(row)][0];
  for (const Row& row : b) ++counts[keyOf(row)][1];
  const auto drop = [&](std::vector<Row>& rows, size_t other) {
    std::vector<Row> kept;
    for (Row& row : rows) {
      size_t& twins = counts[keyOf(row)][other];
      if (twins == 0) kept.push_back(std::move(row));
      twins -= twins == 0 ? 0 : 1;
    }
    rows = std::move(kept);
  };
  drop(a, 1);
  drop(b, 0);
}

/// A finding is the same one if it has only moved, or if only its words have changed.
void compareVerdicts(const Report& a, const Report& b, Difference& difference) {
  Verdict& removed = difference.removed = a.verdict;
  Verdict& added = difference.added = b.verdict;
  const auto kindOf = [](const Finding& finding) {
    return fmt::format("{} {} ", finding.rule, finding.severity == Severity::Error);
  };
  dropTwins(removed.findings, added.findings,
            [&](const Finding& finding) { return kindOf(finding) + finding.message; });
  dropTwins(removed.findings, added.findings, [&](const Finding& finding) {
    return kindOf(finding) + std::to_string(finding.locations.empty() ? 0 : finding.locations[0].line);
  });
  dropTwins(removed.notChecked, added.notChecked, [](const NotChecked& gap) { return gap.what; });
}

std::string commandOf(const Report& report) {
  return fmt::format("`{}{}`", nameOf(report.command), report.isFull ? " --full" : "");
}

std::string settingsOf(const Report& report) {
  // The last value of a parameter holds.
  std::map<std::string, std::string> settings;
  for (const std::string& setting : report.settings) settings[setting.substr(0, setting.find('='))] = setting;
  std::string text;
  for (const auto& [key, setting] : settings) text += (text.empty() ? "--set " : " --set ") + setting;
  return text.empty() ? "no --set" : text;
}

/// The one among `candidates` that was made most like `result`.
std::multimap<std::string, const Result*>::iterator likest(
    std::multimap<std::string, const Result*>& candidates, const std::string& name, const Result& result) {
  const auto [first, last] = candidates.equal_range(name);
  const auto alike = std::find_if(first, last, [&](const auto& candidate) {
    return result.report && candidate.second->report &&
           isMadeAlike(*candidate.second->report, *result.report);
  });
  return first == last ? candidates.end() : alike != last ? alike : first;
}

std::vector<std::string> namesOf(const Results& results) {
  std::vector<std::string> names;
  names.reserve(results.each.size());
  for (const Result& result : results.each) names.push_back(result.name());
  return names;
}

std::vector<Pairing> pairUp(const Results& a, const Results& b) {
  if (!a.isBatch && !b.isBatch) return {{a.each.at(0), b.each.at(0)}};
  const Renames twins = pairPaths(namesOf(b), namesOf(a));
  std::multimap<std::string, const Result*> unpaired;
  for (const Result& result : a.each) unpaired.emplace(result.name(), &result);
  std::vector<Pairing> pairings;
  for (const Result& result : b.each) {
    Pairing& pairing = pairings.emplace_back(Pairing{.b = result});
    const auto twin =
        twins.contains(result.name()) ? likest(unpaired, twins.at(result.name()), result) : unpaired.end();
    if (twin == unpaired.end()) continue;
    pairing.a = *twin->second;
    unpaired.erase(twin);
  }
  for (const auto& [name, result] : unpaired) pairings.push_back({.a = *result});
  return pairings;
}

}  // namespace

Difference differenceOf(const Report& a, const Report& b, bool timesOnly) {
  Difference difference;
  if (!timesOnly) compareVerdicts(a, b, difference);
  if (!a.timing || !b.timing) return difference;
  difference.caveat = whyNotComparable(a, b);
  const auto compare = [&](const std::function<Figures(const Timing&)>& figuresOf) {
    const Figures before = figuresOf(*a.timing);
    const Figures after = figuresOf(*b.timing);
    return before.empty() || after.empty() ? std::vector<Change>() : changesOf(before, after);
  };
  difference.stalls = compare(stallsOf);
  difference.calls = compare(callsOf);
  difference.units = compare(unitsOf);
  difference.usage = compare(usageOf);
  difference.counters =
      changesOf({a.counters.begin(), a.counters.end()}, {b.counters.begin(), b.counters.end()});
  if (!timesOnly)
    difference.lines = changesOf(linesOf(*a.timing, renamesOf(*a.timing, *b.timing)), linesOf(*b.timing));
  return difference;
}

bool isMadeAlike(const Report& a, const Report& b) {
  return a.machine == b.machine && settingsOf(a) == settingsOf(b) && commandOf(a) == commandOf(b);
}

std::string whyNotComparable(const Report& a, const Report& b) {
  if (!a.machine.empty() && a.machine != b.machine)
    return fmt::format("was made for machine {}, not {}", quote(a.machine), quote(b.machine));
  if (settingsOf(a) != settingsOf(b))
    return fmt::format("was made with other settings: {}, not {}", settingsOf(a), settingsOf(b));
  if (commandOf(a) != commandOf(b)) return fmt::format("was made by {}, not {}", commandOf(a), commandOf(b));
  if (!a.model.empty() && !b.model.empty() && a.model != b.model) {
    return fmt::format("was made by another version of the model of {}: {}, not {}", quote(b.machine),
                       a.model, b.model);
  }
  // Reports of the first release do not name their model.
  if (a.timing && b.timing && a.timing->clockMhz != 0 && a.timing->clockMhz != b.timing->clockMhz) {
    return fmt::format("was made by another version of the model of {}: at {:g} MHz, not {:g}",
                       quote(b.machine), a.timing->clockMhz, b.timing->clockMhz);
  }
  return "";
}

std::string causeOf(const Difference& difference) {
  double total = 0;
  for (const Change& stall : difference.stalls) total += stall.growth();
  std::vector<Change> causes = difference.stalls;
  std::erase_if(causes, [&](const Change& stall) { return stall.growth() * total <= 0; });
  if (causes.empty()) return "";
  const auto size = [](const Change& stall) {
    return static_cast<uint64_t>(std::min(std::abs(stall.growth()), 0x1p63));
  };
  std::string text = fmt::format("{} {} most, by {} {}", causes[0].name, total > 0 ? "grew" : "shrank",
                                 grouped(size(causes[0])), size(causes[0]) == 1 ? "cycle" : "cycles");
  if (causes.size() > 1) text += fmt::format(", then {} by {}", causes[1].name, grouped(size(causes[1])));
  return text;
}

std::optional<Finding> regressionOf(const Result& a, const Result& b, double mostPercent,
                                    const std::string& fileOfA) {
  // A percentage such as 0.3 is not exact, and a time that is just at it passes.
  constexpr double kSlack = 1 + 1e-12;
  const sim::Cycle before = a.cycles().value();
  const sim::Cycle after = b.cycles().value();
  if (after <= before || 100.0 * (after - before) <= mostPercent * before * kSlack) return std::nullopt;
  const Difference difference = differenceOf(*a.report, *b.report, /*timesOnly=*/true);
  std::string cause = causeOf(difference);
  const auto call = std::ranges::max_element(difference.calls, {}, &Change::growth);
  if (!cause.empty() && b.report->timing->calls.size() > 1 && call != difference.calls.end())
    cause += "; of the calls, " + quote(call->name);
  std::string note = "the baseline";
  if (!a.report->inputs.empty() && a.name() != b.name()) note += ", from " + a.name();
  if (a.report->model.empty()) note += "; it does not name its model, so a newer tilegauge may be the cause";
  return Finding{
      "regression",
      Severity::Error,
      fmt::format("{} cycles where the baseline has {}: {}, and {:g}% is allowed{}", grouped(after),
                  grouped(before), growth(before, after), mostPercent, cause.empty() ? "" : "; " + cause),
      {{b.path, b.line}, {.file = fileOfA, .note = note}}};
}

bool Pairing::hasChanged() const {
  if (!a || !b || a->status() != b->status() || a->cycles() != b->cycles()) return true;
  const auto isEmpty = [](const Verdict& verdict) {
    return verdict.findings.empty() && verdict.notChecked.empty();
  };
  return !difference.caveat.empty() || !difference.stalls.empty() || !difference.calls.empty() ||
         !difference.counters.empty() || !isEmpty(difference.added) || !isEmpty(difference.removed);
}

Diff diffOf(const Saved& a, const Saved& b) {
  Diff diff{{a.file, b.file}, a.results.isBatch || b.results.isBatch, pairUp(a.results, b.results)};
  for (auto& [before, after, difference] : diff.pairings) {
    if (before && before->report && after && after->report)
      difference = differenceOf(*before->report, *after->report, a.isBaseline || b.isBaseline);
  }
  return diff;
}

Verdict regressionsOf(const Diff& diff, double mostPercent) {
  Verdict verdict;
  bool hasJudged = false;
  std::string obstacle = "no input has a time in both";
  std::string lost;
  for (const auto& [a, b, difference] : diff.pairings) {
    if (!a || !b || !a->cycles()) continue;
    if (!b->cycles()) {
      lost = b->name();
    } else if (!difference.caveat.empty()) {
      obstacle = "A " + difference.caveat;
    } else {
      hasJudged = true;
      if (auto finding = regressionOf(*a, *b, mostPercent, diff.files[0]))
        verdict.findings.push_back(std::move(*finding));
    }
  }
  if (verdict.hasError() || (hasJudged && lost.empty())) return verdict;
  throw Unsupported({diff.files[1]}, "--max-regression has no verdict: " +
                                         (lost.empty() ? obstacle : quote(lost) + " has no time in B"));
}

}  // namespace tilegauge::report
