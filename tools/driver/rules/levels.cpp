#include "tools/driver/rules/levels.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "isa/base/text.h"
#include "tools/report/rules.h"

namespace tilegauge::driver {
namespace {

bool isExcusedError(const RuleLevels& levels, const Finding& finding) {
  const auto level = levels.find(finding.rule);
  return finding.severity == Severity::Error && level != levels.end() && level->second != RuleLevel::Error;
}

/// Returns the findings that it has taken out.
std::vector<Finding> regrade(const RuleLevels& levels, Verdict& verdict) {
  std::vector<Finding> silenced;
  for (Finding& finding : std::exchange(verdict.findings, {})) {
    const auto level = levels.find(finding.rule);
    const bool isOff = level != levels.end() && level->second == RuleLevel::Off;
    if (level != levels.end() && !isOff)
      finding.severity = level->second == RuleLevel::Error ? Severity::Error : Severity::Warning;
    (isOff ? silenced : verdict.findings).push_back(std::move(finding));
  }
  return silenced;
}

Location placeOf(const Finding& finding) {
  return finding.locations.empty() ? Location() : finding.locations.front();
}

report::Stops stopsOf(const Finding& finding) {
  const report::Rule* rule = report::findRule(finding.rule);
  return rule == nullptr ? report::Stops::Always : rule->stops;
}

/// The errors that are to blame if the work has stopped: a race is not where there is a deadlock too.
std::vector<const Finding*> likeliestToStop(const Verdict& verdict) {
  std::vector<const Finding*> culprits;
  for (const Finding& finding : verdict.findings) {
    if (finding.severity != Severity::Error) continue;
    if (!culprits.empty() && stopsOf(finding) > stopsOf(*culprits.front())) culprits.clear();
    if (culprits.empty() || stopsOf(finding) == stopsOf(*culprits.front())) culprits.push_back(&finding);
  }
  return culprits;
}

std::string whyNotPassed(const RuleLevels& levels, const Finding& finding) {
  return fmt::format("{} is {}, but tilegauge cannot go past its finding", quote(finding.rule),
                     levels.at(finding.rule) == RuleLevel::Off ? "off" : "a warning");
}

}  // namespace

std::string_view nameOf(RuleLevel level) {
  return level == RuleLevel::Off ? "off" : level == RuleLevel::Warning ? "warning" : "error";
}

RuleLevel parseRuleLevel(std::string_view word, const Location& where) {
  for (const RuleLevel level : {RuleLevel::Off, RuleLevel::Warning, RuleLevel::Error}) {
    if (word == nameOf(level)) return level;
  }
  throw InputError(where, fmt::format("{} where a level is needed; {}", quote(word),
                                      cureFor(word, {"off", "warning", "error"}, "levels")));
}

RuleLevels readRuleLevels(const Json& rules) {
  RuleLevels levels;
  for (const Json& rule : rules.members()) {
    const std::string& name = report::requireRule(rule.key(), rule.keyLocation()).name;
    if (rule.kind() != Json::Kind::String) rule.need(R"("off", "warning" or "error")");
    levels[name] = parseRuleLevel(rule.string(), rule.location());
  }
  return levels;
}

void checkRuleNames(const RuleLevels& levels) {
  for (const auto& [name, level] : levels) report::requireRule(name);
}

void excuseErrors(const RuleLevels& levels, Verdict& verdict) {
  for (Finding& finding : verdict.findings) {
    if (isExcusedError(levels, finding)) finding.severity = Severity::Warning;
  }
}

bool wasStopped(const report::Report& report) {
  const auto isInvalid = [](const Finding& finding) { return finding.rule == "invalid-ir"; };
  if (report.isPartial || !report.verdict.hasError()) return false;
  if (std::ranges::any_of(report.verdict.findings, isInvalid)) return true;
  if (report.command == report::Command::Estimate) return !report.timing;
  return report.command != report::Command::Check &&
         std::ranges::any_of(report.verdict.notChecked,
                             [](const NotChecked& gap) { return gap.why.starts_with("an error stopped"); });
}

void applyRuleLevels(const RuleLevels& levels, report::Report& report) {
  const bool isStopped = wasStopped(report);
  std::vector<const Finding*> culprits;
  if (isStopped || report.command == report::Command::Check) culprits = likeliestToStop(report.verdict);
  const auto isExcused = [&](const Finding* finding) { return isExcusedError(levels, *finding); };
  if (!culprits.empty() && std::ranges::all_of(culprits, isExcused) &&
      (isStopped || stopsOf(*culprits.front()) != report::Stops::Never)) {
    report.isCutShort |= isStopped;
    report.verdict.notChecked.push_back(
        {"what follows the finding at " + toString(placeOf(*culprits.front())),
         whyNotPassed(levels, *culprits.front())});
  }
  for (Finding& finding : regrade(levels, report.verdict)) report.silenced.push_back(std::move(finding));
}

void applyRuleLevels(const RuleLevels& levels, Compilation& compilation) {
  const std::vector<Finding> found = compilation.verdict.findings;
  regrade(levels, compilation.verdict);
  if (compilation.verdict.hasError()) return;
  for (const Finding& finding : found) {
    if (!isExcusedError(levels, finding)) continue;
    throw Unsupported(placeOf(finding), fmt::format("nothing is compiled: {}: {}",
                                                    whyNotPassed(levels, finding), finding.message));
  }
}

}  // namespace tilegauge::driver
