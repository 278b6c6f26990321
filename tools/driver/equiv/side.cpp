#include "tools/driver/equiv/side.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "compiler-bridge/design.h"
#include "compiler-bridge/graph.h"
#include "tools/driver/plan/footprint.h"
#include "tools/report/equivalence.h"

namespace tilegauge::driver::equiv {
namespace {

Options optionsOf(size_t index, const EquivOptions& chosen) {
  Options options = chosen.both;
  if (!chosen.machines[index].empty()) options.machine = chosen.machines[index];
  options.settings.clear();
  return options;
}

}  // namespace

Side::Side(size_t index, Input input, const EquivOptions& chosen)
    : BoundInput(std::move(input), optionsOf(index, chosen)), index_(index), own_(plan.buffers) {
  if (target || plan.verdict.hasError()) return;
  const auto isPlain = [](const ProgramFile& program) {
    return program.mlir && !compiler::isDesign(*program.mlir) && !compiler::isMappedToTiles(*program.mlir);
  };
  if (std::ranges::all_of(plan.programs, isPlain) &&
      (isBare || std::ranges::all_of(plan.steps, &Step::isFunction)))
    open({"host", {path}}, "");
}

std::string Side::name() const { return report::kSideNames[index_]; }

void Side::give(const Shared& buffer, const Buffer& contents) {
  Buffer& mine = plan.buffers.at(buffer.first[index_]);
  mine.contents = contents.contents;
  // A seed gives signed and unsigned integers different bits.
  if (mine.type.element != contents.type.element && !contents.isUnwritten())
    mine.contents = std::make_shared<const std::vector<std::byte>>(toTensor(contents).data);
}

HostOutcome Side::run(const sim::Options& how) const {
  const Target& chosen = requireTarget();
  if (const std::string excess = describeExcess(plan); !excess.empty()) {
    const Verdict verdict = chosen.check(plan);
    if (!verdict.hasError()) throw Unsupported({path}, excess);
    return {{.verdict = verdict, .finished = false}};
  }
  const std::string activity = fmt::format("running {}, in its run {}", name(), ++runs_);
  if (onActivity) onActivity(activity);
  if (!chosen.isReference()) {
    sim::Options watched = how;
    watched.proceed = options.proceed;
    HostOutcome run{chosen.simulate(plan, watched)};
    if (run.outcome.interrupted) throw Interruption(claim(run.outcome.verdict), activity);
    if (onActivity) onActivity("comparing values");
    return run;
  }
  chosen.check(plan);
  return runPlanOnHost(plan, true);
}

Tolerances Side::measureTolerances() const {
  const auto runsOnHost = [&](const Step& step) {
    return step.isFunction() && !compiler::isMappedToTiles(plan.sourceOf(step));
  };
  if (!std::ranges::all_of(plan.steps, runsOnHost)) return {};
  try {
    return runPlanOnHost(plan, false).tolerances;
  } catch (const Error&) {
    return {};
  }
}

Verdict Side::claim(Verdict verdict, const std::string& when) const {
  const std::string label = fmt::format("in {} ({})", name(), path);
  for (Finding& finding : verdict.findings)
    finding.message = fmt::format("{}{}: {}", label, when.empty() ? "" : ", " + when, finding.message);
  for (NotChecked& gap : verdict.notChecked) gap.what += " " + label;
  return verdict;
}

}  // namespace tilegauge::driver::equiv
