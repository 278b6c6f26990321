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
  refuseStage(stage, "a GPU's stages are linalg, gpu and ptx");
}

/// The compiler's PTX is no file that the user could open, so its lines give way to the MLIR's.
class GeneratedFiles {
 public:
  GeneratedFiles(const Plan& plan, const Executable& executable) {
    for (const Program& program : executable.programs) files_.insert(program.file);
    for (const ProgramFile& program : plan.programs) files_.erase(program.file);
  }

  void hide(Verdict& verdict) const {
    for (Finding& finding : verdict.findings) {
      std::vector<Location> kept;
      std::string note;
      for (Location place : finding.locations) {
        if (files_.contains(place.file)) {
          note = place.note;
          continue;
        }
        if (place.note.empty()) place.note = note;
        note.clear();
        kept.push_back(std::move(place));
      }
      if (!kept.empty()) finding.locations = std::move(kept);
    }
  }

  void hide(sim::Profile& profile) const {
    std::erase_if(profile.lines,
                  [&](const sim::LineCycles& line) { return files_.contains(line.location.file); });
  }

 private:
  std::set<std::string> files_;
};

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
    const Executable executable = compile(plan, "").executable;
    Verdict verdict = gpu::checkRules(spec_, executable);
    GeneratedFiles(plan, executable).hide(verdict);
    return verdict;
  }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    const Executable executable = compile(plan, "").executable;
    sim::Outcome outcome = gpu::simulate(spec_, executable, options);
    const GeneratedFiles generated(plan, executable);
    generated.hide(outcome.verdict);
    for (sim::CallOutcome& call : outcome.calls) generated.hide(call.profile);
    return outcome;
  }

 private:
  void lower(const Plan& plan, const Step& step, std::optional<compiler::Stage> stage,
             Lowered& lowered) const {
    Executable& executable = lowered.executable;
    const compiler::Source& source = plan.sourceOf(step);
    const size_t callsBefore = executable.calls.size();
    const ParameterView view(step, executable.buffers);
    const std::string text =
        stage ? compiler::printStage(source, step, spec_, plan.choices, executable.buffers, *stage) : "";
    if (stage == compiler::Stage::Linalg || (stage && !step.isFunction())) {
      lowered.results[executable.calls.size()] = step.results;
      executable.calls.emplace_back(step.call).program = executable.programs.size();
      executable.programs.emplace_back();
    } else {
      // A function's kernels are launched alike as `gpu.func` and as PTX.
      compiler::compileForGpu(source, step, spec_, plan.choices, executable);
    }
    if (stage) executable.programs.back() = {plan.programs[step.call.program].file, text};
    // A function of empty tensors launches nothing.
    if (executable.calls.size() == callsBefore) executable.programs.pop_back();
  }

  gpu::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeGpuTarget(const Machine& machine) { return std::make_unique<GpuTarget>(machine); }

}  // namespace tilegauge::driver
