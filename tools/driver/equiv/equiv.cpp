#include "tools/driver/equiv/equiv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "tools/driver/equiv/blame.h"
#include "tools/driver/equiv/pairing.h"
#include "tools/driver/equiv/transfers.h"
#include "tools/driver/equiv/trials.h"
#include "tools/driver/family/model.h"
#include "tools/driver/rules/levels.h"

namespace tilegauge::driver {
namespace {

using report::Equivalence;
using report::Report;

EquivOptions checked(EquivOptions options) {
  if (options.trials < 1 || options.trials > EquivOptions::kMostTrials) {
    throw InputError({"--trials"}, fmt::format("{} trials where 1 to {} are needed", options.trials,
                                               EquivOptions::kMostTrials));
  }
  for (const auto& [option, value] : {std::pair("--rtol", options.rtol), std::pair("--atol", options.atol)}) {
    if (value && (*value < 0 || !std::isfinite(*value)))
      throw InputError({option}, fmt::format("{} where a finite number from 0 on is needed", *value));
  }
  return options;
}

std::vector<Equivalence::Note> leftOut(const equiv::Bench& bench) {
  std::vector<Equivalence::Note> notes;
  for (const equiv::Shared& buffer : bench.shared()) {
    if (!buffer.whyNotCompared.empty()) notes.push_back({buffer.name, buffer.whyNotCompared});
  }
  const std::vector<std::string>& ignored = bench.options().ignore;
  for (const std::string& name : std::set(ignored.begin(), ignored.end()))
    notes.push_back({name, "--ignore"});
  for (const equiv::Side& side : bench.sides()) {
    for (const std::string& name : equiv::unpairedBuffers(side, bench.shared())) {
      if (std::ranges::count(ignored, name) == 0) notes.push_back({name, "only in " + side.name()});
    }
  }
  return notes;
}

void requireComparison(const equiv::Bench& bench, const Report& report) {
  const auto hasElements = [](const report::Comparison& comparison) { return comparison.elements != 0; };
  if (report.verdict.hasError() || std::ranges::any_of(report.comparisons, hasElements)) return;
  std::string others;
  for (const auto& [buffer, why] : leftOut(bench))
    others += fmt::format("; '{}' is not compared ({})", buffer, why);
  throw InputError({bench.sides()[1].path},
                   "nothing to compare: neither side changes a buffer that both have" + others);
}

void compareValues(equiv::Sides& sides, const EquivOptions& options, Report& report,
                   Equivalence& equivalence) {
  for (const equiv::Side& side : sides) {
    side.requireCalls();
    side.requireTarget();
  }
  equiv::Bench bench(sides, options);
  equiv::Inputs inputs(sides, bench.shared(), options);
  const std::vector<equiv::Trial> trials = equiv::runTrials(bench, inputs, report.verdict);
  const equiv::Judgement judgement = equiv::judge(bench, trials);
  equivalence.mismatches = equiv::blame(bench, trials, judgement.differences, report.verdict);
  for (size_t i = 0; i < trials.size(); ++i) {
    const std::vector<report::Comparison>& own = judgement.comparisons[i];
    equivalence.trials.push_back({trials[i].stimulus.describe(), trials[i].stimulus.varied, own.size()});
    report.comparisons.insert(report.comparisons.end(), own.begin(), own.end());
  }
  requireComparison(bench, report);

  for (const equiv::Side& side : sides) {
    const sim::Outcome& outcome = trials[0].runs[side.index()].outcome;
    if (outcome.finished && !side.isOnHost())
      equivalence.sides[side.index()].cycles = report::sumOf(outcome.calls).cycles;
  }
  equivalence.notCompared = leftOut(bench);
  if (!trials.back().hasFinished()) report.verdict.notChecked.push_back({"values", "an error stopped a run"});
  if (options.trials == 1 || trials[0].hasError()) return;
  equivalence.inputs = inputs.notes();
  if (trials.size() == 1 && !equivalence.inputs.empty() && !inputs.variesAny())
    report.verdict.notChecked.push_back(
        {"other inputs", "every buffer is kept as given; --vary draws one anew"});
}

}  // namespace

struct Equiv::State {
  State(Input a, Input b, EquivOptions chosen)
      : options(checked(std::move(chosen))), sides{{{0, std::move(a), options}, {1, std::move(b), options}}} {
    if (options.both.settings.empty()) return;
    // With two hosts, one of them must refuse the settings.
    const bool skipsHost = !std::ranges::all_of(sides, &equiv::Side::isOnHost);
    for (equiv::Side& side : sides) {
      if (!side.plan.verdict.hasError() && !(skipsHost && side.isOnHost())) side.apply(options.both.settings);
    }
  }

  void compare(Report& report, Equivalence& equivalence) {
    const auto transfers = options.addresses ? equiv::compareTransfers(sides) : std::nullopt;
    if (transfers) {
      equivalence.addresses = transfers->addresses;
      report.verdict.append(transfers->verdict);
      if (!transfers->areRunnable) return;
    }
    for (equiv::Side& side : sides) {
      side.onActivity = [&](std::string_view activity) {
        if (options.both.checkpoint) options.both.checkpoint(report, activity);
      };
    }
    try {
      compareValues(sides, options, report, equivalence);
    } catch (const equiv::Interruption& interruption) {
      report.verdict.append(interruption.verdict);
      report::markPartial(report, interruption.activity);
    } catch (const Unsupported& limit) {
      if (!equivalence.addresses) throw;
      report.verdict.notChecked.push_back({"values", limit.what()});
    }
  }

  EquivOptions options;
  equiv::Sides sides;
};

Equiv::Equiv(Input a, Input b, EquivOptions options)
    : state_(std::make_unique<State>(std::move(a), std::move(b), std::move(options))) {}
Equiv::Equiv(Equiv&&) noexcept = default;
Equiv& Equiv::operator=(Equiv&&) noexcept = default;
Equiv::~Equiv() = default;

Report Equiv::test() {
  const auto& [a, b] = state_->sides;
  Report report{.command = report::Command::Equiv,
                .inputs = {a.path, b.path},
                .machine = a.machine.name == b.machine.name ? a.machine.name : "",
                .settings = state_->options.both.settings};
  if (a.target && b.target && modelOf(a.machine) == modelOf(b.machine)) report.model = modelOf(a.machine);
  Equivalence equivalence{.sides = {{{a.path, a.machine.name}, {b.path, b.machine.name}}},
                          .seed = state_->options.seed};
  for (const equiv::Side& side : state_->sides) report.verdict.append(side.claim(side.plan.verdict));
  if (report.verdict.hasError()) {
    report.verdict.notChecked.push_back({"values", "a program is not valid"});
  } else {
    state_->compare(report, equivalence);
  }
  if (!report.isPartial) report.equivalence = std::move(equivalence);
  RuleLevels levels = a.options.rules;
  levels.insert(b.options.rules.begin(), b.options.rules.end());
  applyRuleLevels(levels, report);
  return report;
}

std::vector<std::string> Equiv::filesRead() const {
  std::vector<std::string> files;
  for (const equiv::Side& side : state_->sides)
    files.insert(files.end(), side.plan.filesRead.begin(), side.plan.filesRead.end());
  return files;
}

}  // namespace tilegauge::driver
