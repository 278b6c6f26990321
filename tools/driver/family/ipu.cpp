#include <fmt/format.h>

#include "compiler-bridge/graph.h"
#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/ipu/engine/simulate.h"
#include "tools/driver/family/family.h"
#include "tools/driver/plan/signature.h"

namespace tilegauge::driver {
namespace {

compiler::IpuStage parseStage(const std::string& stage) {
  if (stage.empty() || stage == "ipu") return compiler::IpuStage::Ipu;
  if (stage == "linalg") return compiler::IpuStage::Linalg;
  refuseStage(stage, "an IPU's stages are linalg and ipu");
}

class IpuTarget final : public Target {
 public:
  explicit IpuTarget(const Machine& machine) : spec_(ipu::readSpec(machine)) {}

  Lowered compile(const Plan& plan, const std::string& stageName) const override {
    const compiler::IpuStage stage = parseStage(stageName);
    Lowered lowered{{.buffers = plan.buffers}};
    for (const Step& step : plan.steps) {
      requireFunction(step);
      const ParameterView view(step, lowered.executable.buffers);
      if (stage == compiler::IpuStage::Linalg)
        lowered.results[lowered.executable.calls.size()] = step.results;
      lowered.verdict.append(
          compiler::printIpuStage(plan.sourceOf(step), step, spec_, plan.choices, stage, lowered.executable));
    }
    return lowered;
  }

  Verdict check(const Plan& plan) const override {
    Buffers buffers = plan.buffers;
    Verdict verdict;
    for (const Step& step : plan.steps) {
      const ipu::Graph graph = lower(plan, step, buffers);
      verdict.append(ipu::check(spec_, {&graph, 1}, plan.buffers));
    }
    return verdict;
  }

  std::string leftUnchecked() const override {
    return "values, unwritten reads, and the indices and races that data decide";
  }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    Buffers buffers = plan.buffers;
    ipu::Session session(spec_, plan.buffers, options);
    for (size_t i = 0; i < plan.steps.size() && !session.isInterrupted(); ++i)
      session.add(lower(plan, plan.steps[i], buffers), plan.steps.size() - 1 - i);
    return std::move(session).finish();
  }

 private:
  void requireFunction(const Step& step) const {
    if (step.isFunction()) return;
    throw Unsupported(
        step.call.location,
        fmt::format("{} not supported on machine {}, which runs MLIR functions; name {} with --machine",
                    step.isSequence() ? "an AIE design is" : "GPU kernels are", quote(spec_.name),
                    step.isSequence() ? "an AIE array" : "a GPU"));
  }

  ipu::Graph lower(const Plan& plan, const Step& step, Buffers& buffers) const {
    requireFunction(step);
    const ParameterView view(step, buffers);
    return compiler::lowerToGraph(plan.sourceOf(step), step, spec_, plan.choices, buffers);
  }

  ipu::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeIpuTarget(const Machine& machine) { return std::make_unique<IpuTarget>(machine); }

}  // namespace tilegauge::driver
