#include "tools/driver/family/gpu_lowering.h"

#include <algorithm>
#include <map>
#include <utility>

#include "tools/driver/plan/signature.h"

namespace tilegauge::driver {
namespace {

class Lowering {
 public:
  Lowering(const Plan& plan, const gpu::Spec& spec, const GpuLoweringOptions& options)
      : plan_(plan), spec_(spec), options_(options), lowered_{{{.buffers = plan.buffers}}} {}

  GpuLowered run() && {
    Executable& executable = lowered_.executable;
    std::map<size_t, size_t> ptxPrograms;
    for (size_t i = 0; i < plan_.programs.size(); ++i) {
      if (plan_.programs[i].mlir) continue;
      ptxPrograms[i] = executable.programs.size();
      executable.programs.push_back({plan_.programs[i].file, plan_.programs[i].ptx});
    }
    for (size_t i = 0; i < plan_.steps.size(); i = lowered_.firstCalls.size()) {
      const Step& step = plan_.steps[i];
      const auto fusion = std::ranges::find(plan_.fusions, i, &Fusion::first);
      const bool isFused = options_.fuses && fusion != plan_.fusions.end();
      lowered_.firstCalls.resize(i + (isFused ? fusion->count : 1), executable.calls.size());
      if (isFused || step.shifted) {
        lower(isFused ? fusion->kernel : *step.shifted);
      } else if (step.entry) {
        lower(step);
      } else {
        executable.calls.emplace_back(step.call).program = ptxPrograms.at(step.call.program);
      }
    }
    return std::move(lowered_);
  }

 private:
  void lower(const compiler::FusedKernel& kernel) {
    if (options_.stage) {
      compiler::printFused(kernel, lowered_.executable);
    } else {
      compiler::compileFused(kernel, spec_, options_.checksFusions, lowered_.executable);
    }
  }

  void lower(const Step& step) {
    Executable& executable = lowered_.executable;
    const std::optional<compiler::Stage> stage = options_.stage;
    const compiler::Source& source = plan_.sourceOf(step);
    const size_t callsBefore = executable.calls.size();
    const ParameterView view(step, executable.buffers);
    const std::string text =
        stage ? compiler::printStage(source, step, spec_, plan_.choices, executable.buffers, *stage) : "";
    if (stage == compiler::Stage::Linalg || (stage && !step.isFunction())) {
      lowered_.results[executable.calls.size()] = step.results;
      executable.calls.emplace_back(step.call).program = executable.programs.size();
      executable.programs.emplace_back();
    } else {
      // A function's kernels are launched alike as `gpu.func` and as PTX.
      compiler::compileForGpu(source, step, spec_, plan_.choices, executable);
      // Tensor maps become parameters only on the way to PTX.
      for (size_t i = callsBefore; stage && i < executable.calls.size(); ++i) {
        std::erase_if(executable.calls[i].arguments, [](const Argument& argument) {
          return std::holds_alternative<Argument::TensorMap>(argument.value);
        });
      }
    }
    if (stage) executable.programs.back() = {plan_.programs[step.call.program].file, text};
    // A function of empty tensors launches nothing.
    if (executable.calls.size() == callsBefore) executable.programs.pop_back();
  }

  const Plan& plan_;
  const gpu::Spec& spec_;
  const GpuLoweringOptions& options_;
  GpuLowered lowered_;
};

}  // namespace

GpuLowered lowerForGpu(const Plan& plan, const gpu::Spec& spec, const GpuLoweringOptions& options) {
  return Lowering(plan, spec, options).run();
}

GeneratedFiles::GeneratedFiles(const Plan& plan, const Executable& executable) {
  for (const Program& program : executable.programs) files_.insert(program.file);
  for (const ProgramFile& program : plan.programs) files_.erase(program.file);
}

void GeneratedFiles::hide(std::vector<Location>& locations) const {
  std::vector<Location> kept;
  std::string note;
  for (Location place : locations) {
    if (holds(place)) {
      note = place.note;
      continue;
    }
    if (place.note.empty()) place.note = note;
    note.clear();
    kept.push_back(std::move(place));
  }
  if (!kept.empty()) locations = std::move(kept);
}

void GeneratedFiles::hide(Verdict& verdict) const {
  for (Finding& finding : verdict.findings) {
    hide(finding.locations);
    for (Waiter& waiter : finding.waiters) {
      if (holds(waiter.location)) waiter.location = {};
    }
  }
}

void GeneratedFiles::hide(sim::Outcome& outcome) const {
  hide(outcome.verdict);
  if (outcome.lastWrite) hide(outcome.lastWrite->locations);
  for (sim::CallOutcome& call : outcome.calls) {
    std::erase_if(call.profile.lines, [&](const sim::LineCycles& line) { return holds(line.location); });
  }
}

}  // namespace tilegauge::driver
