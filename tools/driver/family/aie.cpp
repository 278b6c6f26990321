#include <fmt/format.h>

#include <exception>
#include <utility>

#include "compiler-bridge/aie_compiler.h"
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

/// Calls of one design would each repeat what the rules say of it.
void appendNew(const Verdict& more, Verdict& verdict) {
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

void requireRunnable(const aie::Configuration& call, const Buffers& buffers, bool needsValues) {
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

/// Designs that are configured and run one after the other, and what the static rules say of them.
class Calls {
 public:
  Calls(const aie::Spec& spec, Buffers given, sim::Options options)
      : buffers(std::move(given)),
        spec_(spec),
        options_(std::move(options)),
        session_(spec, buffers, options_) {}

  void add(aie::Design design, size_t later) {
    // A DMA is bounded by the buffer that it is given, whatever the design declares.
    for (aie::HostBuffer& host : design.hostBuffers) {
      if (!buffers.contains(host.name)) continue;
      const uint64_t bytes = buffers.at(host.name).type.bytes() - host.offsetBytes;
      if (bytes != host.type.bytes())
        host.type.shape = {static_cast<int64_t>(bytes / bytesOf(host.type.element))};
    }
    aie::Configuration call = aie::configure(spec_, std::move(design));
    appendNew(call.verdict, rules_);
    try {
      requireRunnable(call, buffers, options_.values);
    } catch (const Error&) {
      // An error in a later design is worth more.
      if (!obstacle_) obstacle_ = std::current_exception();
      call.isComplete = false;
    }
    session_.add(call, later);
  }

  /// The compiler's temporaries and constants go. Their names begin with an underscore.
  void keepOnly(const Buffers& own) {
    for (auto next = buffers.lower_bound("_"); next != buffers.end() && next->first.starts_with('_');) {
      const auto buffer = next++;
      if (own.contains(buffer->first)) continue;
      session_.forget(buffer->first);
      buffers.erase(buffer);
    }
  }

  bool isInterrupted() const { return session_.isInterrupted(); }

  sim::Outcome finish() && {
    if (obstacle_ && !rules_.hasError()) std::rethrow_exception(obstacle_);
    sim::Outcome outcome = std::move(session_).finish();
    appendNew(std::exchange(outcome.verdict, rules_), outcome.verdict);
    return outcome;
  }

  /// A run without values finds deadlocks, which no static rule can.
  Verdict finishRehearsal() && {
    Verdict verdict = rules_;
    try {
      if (!obstacle_) return std::move(*this).finish().verdict;
    } catch (const Unsupported& error) {
      verdict.notChecked.push_back({"deadlocks", toString(error.where()) + ": " + error.what()});
    }
    return verdict;
  }

  Buffers buffers;

 private:
  const aie::Spec& spec_;
  sim::Options options_;
  aie::Session session_;
  Verdict rules_;
  /// Why the first design that cannot be run cannot.
  std::exception_ptr obstacle_;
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

  Verdict check(const Plan& plan) const override {
    Calls calls(spec_, plan.buffers, {.values = false});
    addAll(plan, calls);
    return std::move(calls).finishRehearsal();
  }

  std::optional<Verdict> checkAlone(const ProgramFile& program) const override {
    if (!program.mlir || !compiler::isDesign(*program.mlir)) return std::nullopt;
    compiler::Unbound unbound = compiler::lowerUnbound(*program.mlir, spec_);
    for (aie::Design& design : unbound.designs) {
      Calls calls(spec_, {}, {.values = false});
      calls.add(std::move(design), 0);
      appendNew(std::move(calls).finishRehearsal(), unbound.verdict);
    }
    return unbound.verdict;
  }

  std::string leftUnchecked() const override { return "values, races and unwritten reads"; }

  sim::Outcome simulate(const Plan& plan, const sim::Options& options) const override {
    Calls calls(spec_, plan.buffers, options);
    addAll(plan, calls);
    return std::move(calls).finish();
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

  std::vector<aie::Design> designsOf(const Plan& plan, const Step& step, compiler::AieCompiler& functions,
                                     Buffers& buffers) const {
    refuseKernel(step);
    const compiler::Source& source = plan.sourceOf(step);
    if (step.isFunction()) {
      const ParameterView view(step, buffers);
      return functions.compile(source, step, plan.choices, buffers);
    }
    std::vector<aie::Design> designs;
    designs.push_back(compiler::lowerDesign(source, step.call, spec_, externalsOf(plan)));
    return designs;
  }

  void addAll(const Plan& plan, Calls& calls) const {
    compiler::AieCompiler functions(spec_);
    size_t later = plan.steps.size();
    for (const Step& step : plan.steps) {
      std::vector<aie::Design> designs = designsOf(plan, step, functions, calls.buffers);
      later += designs.size() - 1;
      for (aie::Design& design : designs) {
        calls.add(std::move(design), --later);
        if (calls.isInterrupted()) return;
      }
      calls.keepOnly(plan.buffers);
    }
  }

  aie::Spec spec_;
};

}  // namespace

std::unique_ptr<Target> makeAieTarget(const Machine& machine) { return std::make_unique<AieTarget>(machine); }

}  // namespace tilegauge::driver
