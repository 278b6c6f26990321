#include "models/gpu/engine/run_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/gpu/engine/execution/deadlock.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/sampling/sampler.h"
#include "models/gpu/engine/timing/device.h"
#include "models/gpu/engine/timing/extrapolation.h"
#include "sim/stopped.h"

namespace tilegauge::gpu {
namespace {

/// Later calls have no `tiles`, which would make memory grow with the length of a run.
constexpr uint32_t kMostCallsWithTiles = 256;

/// For an estimate, one slice for each call. Later calls come first, as their paths may need earlier stores.
std::vector<ptx::PathSlice> slicePaths(const Executable& executable, const Plan& plan) {
  std::vector<ptx::PathSlice> slices(plan.launches.size());
  bool globalIsRead = false;
  for (size_t i = slices.size(); i-- > 0;) {
    slices[i] = slicePath(*plan.launches[i].kernel, globalIsRead);
    globalIsRead = slices[i].readsGlobal || !executable.calls[i].launch.symbols.empty();
  }
  return slices;
}

void checkLocalMemory(const KernelLaunch& launch) {
  constexpr uint64_t kMostGib = 16;
  const LaunchPlan& plan = launch.plan;
  const uint64_t blocks = std::min<uint64_t>(plan.blocks(), uint64_t{plan.blocksPerSm} * launch.spec.smCount);
  const uint64_t bytes = blocks * plan.threadsPerBlock() * launch.code.routines.front().frameBytes;
  if (bytes <= kMostGib << 30) return;
  throw Unsupported(
      launch.location(),
      fmt::format("the local memory of resident threads takes {} GiB, past the limit of {} GiB for a "
                  "run with values",
                  ((bytes - 1) >> 30) + 1, kMostGib));
}

void startWatching(const sim::Watch& watch, DeviceMemory& memory, WatchedElement& element) {
  Region& region = memory.buffer(watch.buffer);
  element.begin = watch.element * region.elementBytes;
  element.end = element.begin + region.elementBytes;
  region.watched = &element;
}

sim::CallOutcome describeCall(const KernelLaunch& launch, LaunchTiming timing, std::string sampling) {
  const KernelLaunch::Counters& counters = launch.counters;
  timing.profile.counters.insert(
      {{"gpu.launches", 1},
       {"gpu.warp_instructions", scaled(counters.warpInstructions, timing.scale)},
       {"gpu.global_load_sectors", scaled(counters.globalLoadSectors, timing.scale)},
       {"gpu.shared_bank_conflicts", scaled(counters.sharedBankConflicts, timing.scale)}});
  sim::CallOutcome call = {launch.plan.kernel->entry().name, describe(launch.plan),
                           std::move(timing.profile)};
  if (launch.number < kMostCallsWithTiles) call.tiles = std::move(timing.tiles);
  if (!sampling.empty()) call.assumptions.push_back(std::move(sampling));
  return call;
}

/// Whether what the call stores may be read for the path of a later one, or of one that feeds that.
bool feedsLaterPath(const Executable& executable, const std::vector<ptx::PathSlice>& slices, size_t call) {
  const size_t next = call + 1;
  return next < slices.size() && (slices[next].readsGlobal || !executable.calls[next].launch.symbols.empty());
}

}  // namespace

void checkSize(const LaunchPlan& launch, const Call& call, const sim::Options& options) {
  if (launch.blocks() > options.stepLimit / launch.warpsPerBlock()) {
    throw Unsupported(
        call.location,
        fmt::format("{} blocks of {} cannot end within the step limit of {} instructions (--step-limit)",
                    launch.blocks(), counted(launch.warpsPerBlock(), "warp"), options.stepLimit));
  }
  if (options.values && launch.blocks() > sim::Stamp::kMostGroups) {
    throw Unsupported(call.location, fmt::format("{} blocks, where a run with values takes {}",
                                                 launch.blocks(), sim::Stamp::kMostGroups));
  }
}

sim::Outcome runCalls(const Spec& spec, const Executable& executable, const Plan& plan, sim::Options options,
                      Doubts& doubts, std::optional<uint64_t> sampleBudget) {
  sim::Outcome outcome = {plan.verdict};
  if (options.proceed) {
    options.proceed = [&, proceed = std::move(options.proceed)](const sim::Advance& advance) {
      outcome.interrupted = outcome.interrupted || !proceed({outcome.calls.size(), plan.launches.size(),
                                                             advance.cycles, advance.share});
      return !outcome.interrupted;
    };
  }
  const std::vector<ptx::PathSlice> slices =
      options.values ? std::vector<ptx::PathSlice>() : slicePaths(executable, plan);
  DeviceMemory memory(executable.buffers, !options.values);
  Device device(spec, {options.timeline, options.proceed, plan.launches.size()});
  WatchedElement watched;
  if (options.watch && options.values && executable.buffers.contains(options.watch->buffer))
    startWatching(*options.watch, memory, watched);
  sim::Cycle start = 0;
  bool isSampled = false;
  const bool guesses = !doubts.hasGuessedWrong;
  const KernelLaunch::Setting setting = {spec, options, executable.buffers, memory, outcome.verdict};
  for (size_t i = 0; i < plan.launches.size() && outcome.finished; ++i) {
    const LaunchPlan& shape = plan.launches[i];
    KernelLaunch launch(setting, shape, executable.calls[i], i, options.values ? nullptr : &slices[i],
                        doubts.contested[i]);
    if (options.values) checkLocalMemory(launch);
    if (options.values && guesses) launch.guessWrittenBuffers();
    Sampling sampling;
    if (sampleBudget) {
      const Candidate candidate = {shape, executable.calls[i], launch.number, slices[i],
                                   feedsLaterPath(executable, slices, i)};
      sampling = planSampling(setting, candidate, *sampleBudget);
      if (!sampling.sample && !sampling.isInterrupted) checkSize(shape, executable.calls[i], options);
      isSampled = isSampled || sampling.sample;
    }
    LaunchTiming timing = device.launch(shape, launch, sampling.sample ? &*sampling.sample : nullptr);
    if (timing.end == LaunchTiming::End::Stuck) outcome.verdict.findings.push_back(explainDeadlock(launch));
    outcome.finished = timing.end == LaunchTiming::End::Finished;
    if (const auto write = std::exchange(watched.last, std::nullopt))
      outcome.lastWrite = describe(*write, launch, start);
    start += timing.profile.cycles;
    outcome.calls.push_back(describeCall(launch, std::move(timing), std::move(sampling.account)));
    doubts.hasGuessedWrong = doubts.hasGuessedWrong || memory.hadUnexpectedWrites();
    memory.forgetAccesses();
  }
  if (!outcome.finished) sim::noteStopped(outcome, plan.launches.size());
  if (!options.values && std::ranges::any_of(slices, &ptx::PathSlice::readsGlobal)) {
    outcome.verdict.notChecked.push_back(
        {"the time for other data", "values in memory decide addresses or branches"});
  }
  if (isSampled) {
    outcome.verdict.notChecked.push_back({"bounds and deadlocks in the blocks that were not timed",
                                          "the estimate is sampled; --full times all"});
  }
  if (!options.values) return outcome;
  for (const auto& [name, buffer] : executable.buffers)
    outcome.buffers[name] = std::move(memory.buffer(name).storage).release(buffer.type);
  return outcome;
}

}  // namespace tilegauge::gpu
