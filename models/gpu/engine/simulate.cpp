#include "models/gpu/engine/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/gpu/engine/execution/deadlock.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/sampling/sampler.h"
#include "models/gpu/engine/timing/device.h"
#include "models/gpu/engine/timing/extrapolation.h"
#include "models/gpu/spec/rules.h"
#include "sim/stopped.h"

namespace tilegauge::gpu {
namespace {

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
  call.tiles = std::move(timing.tiles);
  if (!sampling.empty()) call.assumptions.push_back(std::move(sampling));
  return call;
}

/// Whether what the call stores may be read for the path of a later one, or of one that feeds that.
bool feedsLaterPath(const Executable& executable, const std::vector<ptx::PathSlice>& slices, size_t call) {
  const size_t next = call + 1;
  return next < slices.size() && (slices[next].readsGlobal || !executable.calls[next].launch.symbols.empty());
}

sim::Outcome runCalls(const Spec& spec, const Executable& executable, const Plan& plan, sim::Options options,
                      std::vector<sim::ContestedWrites>& contested,
                      std::optional<uint64_t> sampleBudget = std::nullopt) {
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
  const KernelLaunch::Setting setting = {spec, options, executable.buffers, memory, outcome.verdict};
  for (size_t i = 0; i < plan.launches.size() && outcome.finished; ++i) {
    const LaunchPlan& shape = plan.launches[i];
    KernelLaunch launch(setting, shape, executable.calls[i], i, options.values ? nullptr : &slices[i],
                        contested[i]);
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

sim::Outcome runTwiceIfContested(const Spec& spec, const Executable& executable, const Plan& plan,
                                 const sim::Options& options) {
  std::vector<sim::ContestedWrites> contested(plan.launches.size());
  sim::Outcome outcome = runCalls(spec, executable, plan, options, contested);
  if (std::ranges::all_of(contested, &sim::ContestedWrites::isEmpty)) return outcome;

  if (!outcome.interrupted) {
    outcome.buffers.clear();
    for (sim::ContestedWrites& writes : contested) writes.seal();
    sim::Options quietly = options;
    quietly.print = nullptr;
    quietly.timeline = nullptr;
    sim::Outcome second = runCalls(spec, executable, plan, quietly, contested);
    if (second.interrupted) {
      // The first has come further, and is the one that the timeline shows.
      outcome.interrupted = true;
      outcome.finished = false;
      outcome.buffers = std::move(second.buffers);
    } else {
      outcome = std::move(second);
    }
  }
  if (outcome.interrupted) {
    outcome.verdict.notChecked.push_back(
        {"races of a read with a later write", "they need a second run, which did not end"});
  }
  if (std::ranges::any_of(contested, &sim::ContestedWrites::overflowed)) {
    outcome.verdict.notChecked.push_back(
        {"some races of a read with a later write",
         fmt::format("a call had more than {} words that may be such a write",
                     sim::ContestedWrites::kMostWords)});
  }
  return outcome;
}

/// The same launches of the programs as they were before an optimiser could erase a fault, if any has that
/// form.
std::optional<Executable> beforeOptimization(Executable executable, const Plan& plan) {
  constexpr uint32_t kRegistersThatAlwaysFit = 32;
  bool differs = false;
  for (size_t i = 0; i < plan.launches.size(); ++i) {
    Call& call = executable.calls[i];
    Program& program = executable.programs[call.program];
    if (program.unoptimized.empty()) continue;
    program.text = program.unoptimized;
    call.launch.block = plan.launches[i].block;
    call.launch.registers = kRegistersThatAlwaysFit;
    differs = true;
  }
  for (Program& program : executable.programs) program.unoptimized.clear();
  return differs ? std::optional(std::move(executable)) : std::nullopt;
}

/// The outcome of the programs as they were before optimisation, if it stands for the whole run.
std::optional<sim::Outcome> checkUnoptimized(const Spec& spec, const Executable& plain,
                                             const sim::Options& options) {
  std::string printed;
  sim::Options holding = options;
  holding.print = [&](std::string_view text) { printed += text; };
  holding.timeline = nullptr;
  sim::Outcome outcome = simulate(spec, plain, holding);
  if (!outcome.verdict.hasError() && !outcome.interrupted) return std::nullopt;
  if (options.timeline != nullptr && !outcome.interrupted) {
    // Only now is it known that this is the run to show.
    outcome = {};
    return simulate(spec, plain, options);
  }
  if (options.print) options.print(printed);
  if (outcome.interrupted && !outcome.calls.empty()) {
    outcome.calls.back().assumptions.emplace_back(
        "The times are those of the unoptimised kernels, which run first for the checks.");
  }
  return outcome;
}

}  // namespace

sim::Outcome simulate(const Spec& spec, const Executable& executable, const sim::Options& options,
                      std::optional<uint64_t> sampleBudget) {
  const Plan plan = planExecutable(spec, executable);
  if (plan.verdict.hasError()) {
    sim::Outcome outcome = {.verdict = plan.verdict, .finished = false};
    outcome.verdict.notChecked.push_back({"the run", "the machine would refuse it"});
    return outcome;
  }
  try {
    if (sampleBudget && !options.values) {
      std::vector<sim::ContestedWrites> none(plan.launches.size());
      return runCalls(spec, executable, plan, options, none, sampleBudget);
    }
    for (size_t i = 0; i < plan.launches.size(); ++i)
      checkSize(plan.launches[i], executable.calls[i], options);
    if (const auto plain = options.values ? beforeOptimization(executable, plan) : std::nullopt) {
      if (auto outcome = checkUnoptimized(spec, *plain, options)) return std::move(*outcome);
    }
    return runTwiceIfContested(spec, executable, plan, options);
  } catch (const std::bad_alloc&) {
    throw Unsupported(
        executable.calls.empty() ? Location() : executable.calls.front().location,
        "this host has too little memory for the buffers and their checks; `estimate` needs far less");
  }
}

}  // namespace tilegauge::gpu
