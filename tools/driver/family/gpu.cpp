#include <fmt/format.h>

#include <algorithm>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/gpu/engine/simulate.h"
#include "models/gpu/spec/rules.h"
#include "tools/driver/family/family.h"
#include "tools/driver/family/gpu_lowering.h"
#include "tools/driver/family/shown_timeline.h"

namespace tilegauge::driver {
namespace {

/// Empty for PTX.
std::optional<compiler::Stage> parseStage(const std::string& stage) {
  if (stage.empty() || stage == "ptx") return std::nullopt;
  if (stage == "linalg") return compiler::Stage::Linalg;
  if (stage == "gpu") return compiler::Stage::Gpu;
  refuseStage(stage, "a GPU's stages are linalg, gpu and ptx");
}

/// Takes the marks of the fused kernels' checks off an outcome, and words its findings by them.
void explainFusions(const Plan& plan, sim::Outcome& outcome) {
  const auto contentsOf = [&](const std::string& name) {
    return outcome.buffers.contains(name) ? &outcome.buffers.at(name).tensor : nullptr;
  };
  for (const Fusion& fusion : plan.fusions)
    compiler::explainFindings(fusion.kernel, contentsOf, outcome.verdict);
  for (const Step& step : plan.steps) {
    if (step.shifted) compiler::explainFindings(*step.shifted, contentsOf, outcome.verdict);
  }
  for (sim::CallOutcome& call : outcome.calls) {
    for (sim::LineCycles& line : call.profile.lines) compiler::unmark(line.location);
  }
  for (Finding& finding : outcome.verdict.findings) {
    for (Waiter& waiter : finding.waiters) compiler::unmark(waiter.location);
  }
  if (outcome.lastWrite) std::ranges::for_each(outcome.lastWrite->locations, compiler::unmark);
}

class GpuTarget final : public Target {
 public:
  explicit GpuTarget(const Machine& machine) : spec_(gpu::readSpec(machine)) {}

  Lowered compile(const Plan& plan, const std::string& stageName) const override {
    const auto stage = parseStage(stageName);
    if (stage &&
        std::ranges::none_of(plan.programs, [](const ProgramFile& file) { return file.mlir.has_value(); })) {
      throw InputError({plan.programs[0].file},
                       fmt::format("the program is PTX already, so it has no stage {}", quote(stageName)));
    }
    return lowerForGpu(plan, spec_, {.stage = stage});
  }

  Verdict check(const Plan& plan) const override {
    const Executable executable = lowerForGpu(plan, spec_, {}).executable;
    Verdict verdict = gpu::checkRules(spec_, executable);
    GeneratedFiles(plan, executable).hide(verdict);
    if (!plan.fusions.empty())
      verdict.notChecked.push_back({"the orders and owners that fusion takes on trust", "these need `run`"});
    return verdict;
  }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    const Executable executable = lowerForGpu(plan, spec_, {.checksFusions = options.values}).executable;
    const GeneratedFiles generated(plan, executable);
    std::optional<ShownTimeline> timeline;
    sim::Options shown = options;
    if (options.timeline != nullptr) shown.timeline = &timeline.emplace(*options.timeline, generated);
    sim::Outcome outcome = gpu::simulate(spec_, executable, shown,
                                         plan.samples ? std::optional(gpu::kSampleBudget) : std::nullopt);
    generated.hide(outcome);
    explainFusions(plan, outcome);
    return outcome;
  }

 private:
  gpu::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeGpuTarget(const Machine& machine) { return std::make_unique<GpuTarget>(machine); }

}  // namespace tilegauge::driver
