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
/// Optimising an op takes about as long as running it this many times unoptimised.
constexpr double kStepsToOptimizeAnOp = 1.5e6;
constexpr double kGainForJumps = 32;
/// For all the perturbed runs of a small program together.
constexpr double kStepsForSampling = 2e7;
constexpr uint64_t kSamplesWanted = 4096;
constexpr uint32_t kMostRuns = 16;

/// Of the one program that a child process runs.
std::vector<HostFault> possibleFaults;

void reportFault(int32_t index) { finishIsolated(toReply(possibleFaults[index])); }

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

std::vector<ReferenceValue> run(const Callable& callable, const Entry& entry,
                                const std::vector<Tensor>& arguments) {
  const std::vector<Binding> bindings = bindingsOf(entry, arguments);
  const auto arrays = [&] {
    std::vector<Tensor> copies;
    for (const auto& [parameter, binding, argument] : llvm::zip(entry.parameters, bindings, arguments)) {
      if (parameter.kind != Parameter::Kind::Scalar)
        copies.push_back({{argument.type.element, binding.shape}, argument.data});
    }
    return copies;
  };
  BoundEntry bound = bindEntry(callable, bindings);
  const mlir::ModuleOp module = *bound.module;
  lowerToLoops(mlir::cast<mlir::func::FuncOp>(*bound.function));
  possibleFaults = insertGuards(module);
  const Profile profile = profileOf(module);
  std::vector<Tensor> outputs =
      HostProgram(module, entry, isWorthOptimizing(profile, 1), reportFault).run(arrays());

  std::vector<Spread> spreads(outputs.begin(), outputs.end());
  if (const uint32_t runs = perturbedRuns(profile, outputs)) {
    perturbRounding(module);
    const HostProgram perturbed(module, entry, isWorthOptimizing(profileOf(module), runs), reportFault);
    for (uint32_t seed = 1; seed <= runs; ++seed) {
      const std::vector<Tensor> samples = perturbed.run(arrays(), {seed * 0x9e3779b9U});
      for (auto [spread, sample] : llvm::zip(spreads, samples)) spread.add(sample);
    }
    if (profile.jumps) {
      const std::vector<Tensor> samples = perturbed.run(arrays(), {0, kGainForJumps});
      for (auto [spread, sample] : llvm::zip(spreads, samples)) spread.addJumps(sample, kGainForJumps);
    }
  }

  std::vector<ReferenceValue> values;
  for (auto [output, spread] : llvm::zip(outputs, spreads)) {
    Tolerance tolerance = toleranceOf(output, spread, profile);
    values.push_back({std::move(output), std::move(tolerance)});
  }
  return values;
}

}  // namespace

Reference runOnHost(const Source& source, const std::string& name, const std::vector<Tensor>& arguments) {
  const Callable callable = findEntry(source, name, {});
  const Entry entry = describe(callable);
  if (entry.kind == Entry::Kind::Kernel) {
    throw Unsupported(entry.location,
                      fmt::format("the host runs functions, and {} is a GPU kernel", entry.name));
  }
  std::vector<ReferenceValue> values = fromReply(
      runIsolated({entry.location, fmt::format("running {} on the host", entry.name), kSecondsToRun},
                  [&] { return toReply(run(callable, entry, arguments)); }));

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
