#include "compiler-bridge/reference.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler-bridge/frontend/bind.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/isolate.h"
#include "compiler-bridge/host/guards.h"
#include "compiler-bridge/host/jit.h"
#include "compiler-bridge/host/lower.h"
#include "compiler-bridge/host/perturb.h"
#include "compiler-bridge/host/profile.h"
#include "compiler-bridge/host/reply.h"
#include "compiler-bridge/host/tolerance.h"

namespace tilegauge::compiler {
namespace {

constexpr unsigned kSecondsToRun = 600;
constexpr double kMostKnownSteps = 1e13;
/// For loops whose end cannot be foreseen.
constexpr int64_t kStepLimit = 10'000'000'000;
/// Optimising an op takes about as long as running it this many times unoptimised.
constexpr double kStepsToOptimizeAnOp = 1.5e6;
constexpr double kGainForJumps = 32;
/// For all the perturbed runs of a small program together.
constexpr double kStepsForSampling = 2e7;
constexpr uint64_t kSamplesWanted = 4096;
constexpr uint32_t kMostRuns = 16;

bool isWorthOptimizing(const Profile& profile, uint32_t runs) {
  return runs * profile.steps > kStepsToOptimizeAnOp * static_cast<double>(profile.ops);
}

uint32_t perturbedRuns(const Profile& profile, const std::vector<Tensor>& outputs) {
  const bool hasChoices = profile.longestSum > 1 || profile.approximates;
  if (!hasChoices && profile.roundingOps < 2) return 0;
  uint64_t fewest = kSamplesWanted;
  for (const Tensor& output : outputs) fewest = std::clamp<uint64_t>(output.type.elements(), 1, fewest);
  const double needed = fewest < 8 ? 6 : fewest < 64 ? 2 : 1;
  const double wanted = std::clamp<uint64_t>(kSamplesWanted / fewest, 2, kMostRuns);
  return static_cast<uint32_t>(std::max(needed, std::min(wanted, kStepsForSampling / profile.steps)));
}

std::string describeRounding(const Profile& profile) {
  std::string text = printed(profile.narrowest);
  if (profile.longestSum > 1) text += fmt::format(", sums of up to {:.0f} terms", profile.longestSum);
  if (profile.approximates) text += ", approximated functions";
  return text;
}

Tolerance toleranceOf(const Tensor& output, const Spread& spread, const Profile& profile) {
  Tolerance tolerance = spread.tolerance();
  if (isFloat(output.type.element)) {
    if (profile.roundingOps == 0) return {0, 0, "nothing is rounded"};
    tolerance.reason = describeRounding(profile);
    return tolerance;
  }
  // Other float ops are the same to the bit everywhere.
  if (tolerance.atol == 0 || (profile.longestSum == 1 && !profile.approximates)) return {0, 0, "integers"};
  tolerance.reason = "integers that depend on rounding in " + describeRounding(profile);
  return tolerance;
}

/// The state of one call of `runOnHost`, in its child process.
class Evaluation {
 public:
  Evaluation(const Callable& callable, const Entry& entry, const std::vector<Tensor>& arguments)
      : entry_(entry),
        arguments_(arguments),
        bindings_(bindingsOf(entry, arguments)),
        bound_(bindEntry(callable, bindings_)) {}

  Reply evaluate() {
    const mlir::ModuleOp module = *bound_.module;
    lowerToLoops(mlir::cast<mlir::func::FuncOp>(*bound_.function));
    const std::vector<HostFault> faults = insertGuards(module);
    countOpenEndedSteps(module);
    Profile profile = profileOf(module);
    if (profile.steps > kMostKnownSteps) {
      throw Unsupported(entry_.location,
                        fmt::format("{} takes about {:.1e} steps, past the host's limit of {:.0e}",
                                    entry_.name, profile.steps, kMostKnownSteps));
    }
    HostRun run = HostProgram(module, entry_, isWorthOptimizing(profile, 1)).run(arrays(), kStepLimit);
    if (run.fault) return toReply(faults[*run.fault]);
    if (!run.outputs) {
      throw Unsupported(
          entry_.location,
          fmt::format("on the host, the loops of {} have not ended after the limit of {:.0e} steps",
                      entry_.name, double{kStepLimit}));
    }

    profile.steps += static_cast<double>(run.steps);
    const std::vector<Spread> spreads = sample(run, profile);
    std::vector<ReferenceValue> values;
    for (auto [output, spread] : llvm::zip(*run.outputs, spreads)) {
      Tolerance tolerance = toleranceOf(output, spread, profile);
      values.push_back({std::move(output), std::move(tolerance)});
    }
    return toReply(values);
  }

 private:
  std::vector<Tensor> arrays() const {
    std::vector<Tensor> copies;
    for (const auto& [parameter, binding, argument] : llvm::zip(entry_.parameters, bindings_, arguments_)) {
      if (parameter.kind != Parameter::Kind::Scalar)
        copies.push_back({{argument.type.element, binding.shape}, argument.data});
    }
    return copies;
  }

  /// A run that the noise drives out of bounds, or keeps from converging, says nothing and is dropped.
  std::vector<Spread> sample(const HostRun& truth, const Profile& profile) {
    std::vector<Spread> spreads(truth.outputs->begin(), truth.outputs->end());
    const uint32_t runs = perturbedRuns(profile, *truth.outputs);
    if (runs == 0) return spreads;
    perturbRounding(*bound_.module);
    const HostProgram perturbed(*bound_.module, entry_, isWorthOptimizing(profileOf(*bound_.module), runs));
    for (uint32_t i = 0; i < runs + (profile.jumps ? 1 : 0); ++i) {
      const Noise noise = {(i + 1) * 0x9e3779b9U, i < runs ? 1 : kGainForJumps};
      HostRun run = perturbed.run(arrays(), 4 * truth.steps, noise);
      if (!run.outputs) continue;
      for (auto [spread, output] : llvm::zip(spreads, *run.outputs)) {
        i < runs ? spread.add(std::move(output)) : spread.addJumps(output, noise.gain);
      }
    }
    return spreads;
  }

  const Entry& entry_;
  const std::vector<Tensor>& arguments_;
  std::vector<Binding> bindings_;
  BoundEntry bound_;
};

}  // namespace

Reference runOnHost(const Source& source, const std::string& name, const std::vector<Tensor>& arguments) {
  const Callable callable = findEntry(source, name, {});
  refuseDesign(callable);
  const Entry entry = describe(callable);
  if (entry.kind == Entry::Kind::Kernel) {
    throw Unsupported(entry.location,
                      fmt::format("the host runs functions, and {} is a GPU kernel", entry.name));
  }
  std::vector<ReferenceValue> values = fromReply(
      runIsolated({entry.location, fmt::format("running {} on the host", entry.name), kSecondsToRun},
                  [&] { return Evaluation(callable, entry, arguments).evaluate(); }));

  Reference reference;
  auto value = values.begin();
  for (size_t i = 0; i < entry.results.size(); ++i) reference.results.push_back(std::move(*value++));
  for (const auto& [parameter, argument] : llvm::zip(entry.parameters, arguments)) {
    if (parameter.kind != Parameter::Kind::Memref) continue;
    value->tensor.type = argument.type;
    reference.memrefs.push_back(std::move(*value++));
  }
  return reference;
}

}  // namespace tilegauge::compiler
