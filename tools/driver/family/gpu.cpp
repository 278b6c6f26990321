#include <fmt/format.h>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/gpu/engine/simulate.h"
#include "models/gpu/spec/rules.h"
#include "tools/driver/family/family.h"
#include "tools/driver/plan/signature.h"

namespace tilegauge::driver {
namespace {

/// Empty for PTX.
std::optional<compiler::Stage> parseStage(const std::string& stage) {
  if (stage.empty() || stage == "ptx") return std::nullopt;
  if (stage == "linalg") return compiler::Stage::Linalg;
  if (stage == "gpu") return compiler::Stage::Gpu;
  const std::string stages = "a GPU's stages are linalg, gpu and ptx";
  if (stage == "amdaie" || stage == "aie" || stage == "ipu") {
    throw Unsupported({"--emit"}, fmt::format("stage {} is not supported; {}", quote(stage), stages));
  }
  throw InputError({"--emit"}, fmt::format("unknown stage {}; {}", quote(stage), stages));
}

class GpuTarget final : public Target {
 public:
  explicit GpuTarget(const Machine& machine) : spec_(gpu::readSpec(machine)) {}

  Lowered compile(const Plan& plan, const std::string& stageName) const override {
    const auto stage = parseStage(stageName);
    Lowered lowered{{.buffers = plan.buffers}};
    Executable& executable = lowered.executable;
    std::map<size_t, size_t> ptxPrograms;
    for (size_t i = 0; i < plan.programs.size(); ++i) {
      if (plan.programs[i].mlir) continue;
      ptxPrograms[i] = executable.programs.size();
      executable.programs.push_back({plan.programs[i].file, plan.programs[i].ptx});
    }
    if (stage && ptxPrograms.size() == plan.programs.size()) {
      throw InputError({plan.programs[0].file},
                       fmt::format("the program is PTX already, so it has no stage {}", quote(stageName)));
    }
    for (const Step& step : plan.steps) {
      if (step.entry) {
        lower(plan, step, stage, lowered);
      } else {
        executable.calls.emplace_back(step.call).program = ptxPrograms.at(step.call.program);
      }
    }
    return lowered;
  }

  Verdict check(const Plan& plan) const override {
    return gpu::checkRules(spec_, compile(plan, "").executable);
  }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    return gpu::simulate(spec_, compile(plan, "").executable, options);
  }

 private:
  void lower(const Plan& plan, const Step& step, std::optional<compiler::Stage> stage,
             Lowered& lowered) const {
    Executable& executable = lowered.executable;
    const ParameterView view(step, executable.buffers);
    if (!stage) {
      compiler::compileForGpu(plan.sourceOf(step), step, spec_, plan.choices, executable);
      return;
    }
    lowered.results[executable.calls.size()] = step.results;
    executable.calls.emplace_back(step.call).program = executable.programs.size();
    executable.programs.push_back(
        {plan.programs[step.call.program].file,
         compiler::printStage(plan.sourceOf(step), step, spec_, plan.choices, executable.buffers, *stage)});
  }

  gpu::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeGpuTarget(const Machine& machine) { return std::make_unique<GpuTarget>(machine); }

}  // namespace tilegauge::driver
