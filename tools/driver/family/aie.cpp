#include <fmt/format.h>

#include "compiler-bridge/design.h"
#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/aie/engine/simulate.h"
#include "models/aie/spec/configure.h"
#include "tools/driver/family/family.h"
#include "tools/driver/plan/signature.h"

namespace tilegauge::driver {
namespace {

compiler::AieStage parseStage(const std::string& stage) {
  if (stage.empty() || stage == "aie") return compiler::AieStage::Aie;
  if (stage == "amdaie") return compiler::AieStage::Amdaie;
  if (stage == "linalg") return compiler::AieStage::Linalg;
  refuseStage(stage, "an AIE array's stages are linalg, amdaie and aie");
}

compiler::Externals externalsOf(const Plan& plan) {
  compiler::Externals externals{.kernels = plan.kernels};
  for (const ProgramFile& library : plan.libraries) externals.libraries.push_back(&library.mlir.value());
  return externals;
}

/// Designs that are ready to run one after the other, and what the static rules say of them.
struct Loaded {
  Buffers buffers;
  std::vector<aie::Configuration> calls;
  Verdict verdict;

  bool isComplete() const { return std::ranges::all_of(calls, &aie::Configuration::isComplete); }
};

class AieTarget final : public Target {
 public:
  explicit AieTarget(const Machine& machine) : spec_(aie::readSpec(machine)) {}

  Lowered compile(const Plan& plan, const std::string& stageName) const override {
    const compiler::AieStage stage = parseStage(stageName);
    Lowered lowered{{.buffers = plan.buffers}};
    for (const Step& step : plan.steps) {
      refuseKernel(step);
      const ParameterView view(step, lowered.executable.buffers);
      if (stage == compiler::AieStage::Linalg)
        lowered.results[lowered.executable.calls.size()] = step.results;
      compiler::printAieStage(plan.sourceOf(step), step, spec_, plan.choices, stage, lowered.executable);
    }
    return lowered;
  }

  Verdict check(const Plan& plan) const override { return rehearse(load(plan)); }

  std::optional<Verdict> checkAlone(const ProgramFile& program) const override {
    if (!program.mlir || !compiler::isDesign(*program.mlir)) return std::nullopt;
    compiler::Unbound unbound = compiler::lowerUnbound(*program.mlir, spec_);
    for (aie::Design& design : unbound.designs) {
      Loaded loaded;
      add(std::move(design), loaded);
      appendNew(rehearse(loaded), unbound.verdict);
    }
    return unbound.verdict;
  }

  std::string leftUnchecked() const override { return "values, races and unwritten reads"; }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    const Loaded loaded = load(plan);
    // Nothing runs then, but the outcome shows which tiles are too full.
    if (loaded.verdict.hasError()) return run(loaded, options);
    for (const aie::Configuration& call : loaded.calls) requireRunnable(call, loaded.buffers, options.values);
    return run(loaded, options);
  }

 private:
  void refuseKernel(const Step& step) const {
    if (step.entry && step.entry->kind != compiler::Entry::Kind::Kernel) return;
    throw Unsupported(
        step.call.location,
        fmt::format("GPU kernels are not supported on machine {}, which runs AIE designs and MLIR "
                    "functions; name a GPU with --machine",
                    quote(spec_.name)));
  }

  /// Calls of one design would each repeat what the rules say of it.
  static void appendNew(const Verdict& more, Verdict& verdict) {
    for (const Finding& finding : more.findings) {
      const auto isSame = [&](const Finding& other) {
        return other.message == finding.message && other.locations == finding.locations;
      };
      if (std::ranges::none_of(verdict.findings, isSame)) verdict.findings.push_back(finding);
    }
    for (const NotChecked& gap : more.notChecked) {
      const auto isSame = [&](const NotChecked& other) {
        return other.what == gap.what && other.why == gap.why;
      };
      if (std::ranges::none_of(verdict.notChecked, isSame)) verdict.notChecked.push_back(gap);
    }
  }

  void add(aie::Design design, Loaded& loaded) const {
    // A DMA is bounded by the buffer that it is given, whatever the design declares.
    for (aie::HostBuffer& host : design.hostBuffers) {
      if (!loaded.buffers.contains(host.name)) continue;
      const uint64_t bytes = loaded.buffers.at(host.name).type.bytes() - host.offsetBytes;
      if (bytes != host.type.bytes())
        host.type.shape = {static_cast<int64_t>(bytes / bytesOf(host.type.element))};
    }
    appendNew(loaded.calls.emplace_back(aie::configure(spec_, std::move(design))).verdict, loaded.verdict);
  }

  Loaded load(const Plan& plan) const {
    Loaded loaded{plan.buffers};
    const compiler::Externals externals = externalsOf(plan);
    for (const Step& step : plan.steps) {
      refuseKernel(step);
      const compiler::Source& source = plan.sourceOf(step);
      if (!step.isFunction()) {
        add(compiler::lowerDesign(source, step.call, spec_, externals), loaded);
        continue;
      }
      const ParameterView view(step, loaded.buffers);
      for (aie::Design& design : compiler::compileForAie(source, step, spec_, plan.choices, loaded.buffers))
        add(std::move(design), loaded);
    }
    return loaded;
  }

  static void requireRunnable(const aie::Configuration& call, const Buffers& buffers, bool needsValues) {
    if (!call.isComplete) {
      std::vector<std::string> gaps;
      gaps.reserve(call.verdict.notChecked.size());
      for (const NotChecked& gap : call.verdict.notChecked) gaps.push_back(gap.what + ": " + gap.why);
      throw Unsupported(call.design.location,
                        fmt::format("the design is a fragment, which can be checked but not "
                                    "run ({})",
                                    fmt::join(gaps, "; ")));
    }
    for (const aie::HostBuffer& buffer : call.design.hostBuffers) {
      if (!needsValues || buffer.name.empty() || buffers.contains(buffer.name)) continue;
      throw InputError(buffer.location,
                       fmt::format("external buffer {} is not in the workload; declare it in 'buffers' as {}",
                                   quote(buffer.name), toString(buffer.type)));
    }
  }

  sim::Outcome run(const Loaded& loaded, const sim::Options& options) const {
    sim::Outcome outcome = aie::simulate(spec_, loaded.calls, loaded.buffers, options);
    appendNew(std::exchange(outcome.verdict, loaded.verdict), outcome.verdict);
    return outcome;
  }

  /// A run without values finds deadlocks, which no static rule can.
  Verdict rehearse(const Loaded& loaded) const {
    if (loaded.verdict.hasError() || !loaded.isComplete()) return loaded.verdict;
    try {
      return run(loaded, {.values = false}).verdict;
    } catch (const Unsupported& error) {
      Verdict verdict = loaded.verdict;
      verdict.notChecked.push_back({"deadlocks", toString(error.where()) + ": " + error.what()});
      return verdict;
    }
  }

  aie::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeAieTarget(const Machine& machine) { return std::make_unique<AieTarget>(machine); }

}  // namespace tilegauge::driver
