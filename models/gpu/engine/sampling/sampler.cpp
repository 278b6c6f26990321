#include "models/gpu/engine/sampling/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/ptx/analysis/live_ranges.h"
#include "models/gpu/engine/sampling/selection.h"
#include "models/gpu/engine/sampling/survey.h"
#include "sim/progress.h"

namespace tilegauge::gpu {
namespace {

/// With fewer, looking at some costs about as much as timing all.
constexpr uint64_t kFewestClusters = 8;
/// Work of up to this many budgets is timed in full.
constexpr double kFullBudgets = 2;

/// Whether the result of a global atomic, or of a load that may see another block's store, decides anything.
bool blocksCommunicate(const ptx::Kernel& kernel, const ptx::PathSlice& slice) {
  for (const ptx::Routine& routine : kernel.routines) {
    if (routine.firstSegment == routine.endSegment) continue;
    const uint32_t first = kernel.segments[routine.firstSegment].first;
    const uint32_t end = kernel.segments[routine.endSegment - 1].end;
    std::vector<bool> isRead(routine.registers.size());
    for (uint32_t i = first; i < end; ++i)
      ptx::forEachRead(kernel.instructions[i], [&](uint32_t id) { isRead[id] = true; });
    for (uint32_t i = first; i < end; ++i) {
      const ptx::Instruction& instruction = kernel.instructions[i];
      const ptx::MemoryOperation& memory = instruction.memory;
      const bool listens =
          instruction.action == ptx::Action::Atomic ||
          (instruction.action == ptx::Action::Load && memory.semantics != ptx::Semantics::Weak);
      if (!slice.instructions[i] || !listens || memory.space == ptx::Space::Shared) continue;
      if (std::ranges::any_of(instruction.results, [&](const ptx::Value& result) {
            return result.isRegister() && isRead[result.id];
          }))
        return true;
    }
  }
  return false;
}

/// Why the blocks cannot run without the others, or nothing.
std::string_view findTie(const Candidate& candidate) {
  const ptx::Kernel& kernel = *candidate.plan.kernel;
  if (blocksCommunicate(kernel, candidate.slice)) return "its blocks steer each other through global memory";
  if (std::ranges::any_of(kernel.calls,
                          [](const ptx::CallSite& site) { return site.kind >= ptx::CallSite::Kind::Malloc; }))
    return "its blocks share the heap";
  return "";
}

/// The first, one from the middle, the last and one more, as far as the budget goes.
std::vector<BlockFootprint> takeFootprints(Probe& probe, uint64_t clusters, const std::vector<Reuse>& arrays,
                                           uint64_t budget) {
  std::vector<BlockFootprint> footprints;
  uint64_t cost = 0;
  // The fractions miss the edges of grids whose sides are round numbers.
  for (const double place : {0.0, 0.5731, 1.0, 0.2863}) {
    const auto cluster = static_cast<uint64_t>(place * static_cast<double>(clusters - 1));
    footprints.push_back(takeFootprint(probe, std::min(cluster, clusters - 1), arrays));
    cost += footprints.back().result.cost;
    if (footprints.back().result.hasFailed || (footprints.size() >= 2 && cost > budget / 2)) break;
  }
  return footprints;
}

Sampling choose(KernelLaunch& launch, const Layout& layout, bool feedsLaterPath, uint64_t budget) {
  std::vector<Reuse> arrays;
  for (const auto& [first, end] : launch.memory.lineRanges()) arrays.push_back({first, end});
  Probe probe(launch);
  const std::vector<BlockFootprint> footprints = takeFootprints(probe, layout.clusters, arrays, budget);
  const auto costOf = [](const BlockFootprint& footprint) {
    return static_cast<double>(footprint.result.cost);
  };
  double cost = 0;
  for (const BlockFootprint& footprint : footprints)
    cost += costOf(footprint) / static_cast<double>(footprints.size());
  const BlockFootprint& heaviest = *std::ranges::max_element(footprints, {}, costOf);
  // Uneven blocks need a larger sample.
  const double affordable = static_cast<double>(budget) / cost * std::min(costOf(heaviest) / cost, 2.5);
  if (static_cast<double>(layout.clusters) <= kFullBudgets * affordable) return {};
  if (feedsLaterPath) {
    return {.account = fmt::format("Kernel '{}' is timed in full, as what it stores may steer a later call.",
                                   launch.plan.kernel->entry().name)};
  }

  Sample sample = selectSample(layout, static_cast<uint64_t>(affordable));
  if (footprints.back().result.hasFailed) {
    include(sample, footprints.back().cluster);
  } else {
    // In a short launch, the longest block decides when it ends.
    if (sample.timedWaves < 2 && costOf(heaviest) > 1.2 * cost) include(sample, heaviest.cluster);
    surveyReuse(launch.spec, probe, {layout.clusters, layout.wave()}, footprints, arrays);
  }
  sample.reuse = std::move(arrays);
  std::string account = describe(sample, launch.plan);
  return {std::move(sample), std::move(account)};
}

}  // namespace

Sampling planSampling(const KernelLaunch::Setting& setting, const Candidate& candidate, uint64_t budget) {
  const Layout layout = layOut(setting.spec, candidate.plan);
  if (layout.clusters < kFewestClusters || layout.columns == 0) return {};
  if (const std::string_view tie = findTie(candidate); !tie.empty()) {
    const LaunchPlan& plan = candidate.plan;
    if (plan.blocks() <= budget / plan.warpsPerBlock() / (plan.code->ops.size() + 1)) return {};
    return {.account = fmt::format("Kernel '{}' is timed in full, as {}.",
                                   candidate.plan.kernel->entry().name, tie)};
  }

  // The probe's findings and output are dropped: a block that has any is timed, and has them again.
  Verdict dropped;
  const sim::Options quiet = {
      .values = false, .stepLimit = setting.options.stepLimit, .proceed = setting.options.proceed};
  sim::ContestedWrites contested;
  const size_t regions = setting.memory.regionCount();
  KernelLaunch launch({setting.spec, quiet, setting.buffers, setting.memory, dropped}, candidate.plan,
                      candidate.call, candidate.number, &candidate.slice, contested);
  launch.sparesGlobalMemory = candidate.slice.readsGlobal || candidate.feedsLaterPath;
  Sampling sampling;
  try {
    sampling = choose(launch, layout, candidate.feedsLaterPath, budget);
  } catch (const sim::Interrupted&) {
    sampling.isInterrupted = true;
  }
  setting.memory.forgetAccesses();
  setting.memory.dropRegionsFrom(regions);
  return sampling;
}

}  // namespace tilegauge::gpu
