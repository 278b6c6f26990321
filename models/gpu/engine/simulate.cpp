#include "models/gpu/engine/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "isa/base/error.h"
#include "models/gpu/engine/run_calls.h"

namespace tilegauge::gpu {
namespace {

sim::Outcome runTwiceIfContested(const Spec& spec, const Executable& executable, const Plan& plan,
                                 const sim::Options& options) {
  Doubts doubts(plan.launches.size());
  std::vector<sim::ContestedWrites>& contested = doubts.contested;
  sim::Outcome outcome = runCalls(spec, executable, plan, options, doubts);
  const auto isContested = [&] { return !std::ranges::all_of(contested, &sim::ContestedWrites::isEmpty); };
  if (!doubts.hasGuessedWrong && !isContested()) return outcome;

  const auto runAgain = [&] {
    if (outcome.interrupted) return;
    outcome.buffers.clear();
    sim::Options quietly = options;
    quietly.print = nullptr;
    quietly.timeline = nullptr;
    sim::Outcome again = runCalls(spec, executable, plan, quietly, doubts);
    if (again.interrupted) {
      // The first has come further, and is the one that the timeline shows.
      outcome.interrupted = true;
      outcome.finished = false;
      outcome.buffers = std::move(again.buffers);
    } else {
      outcome = std::move(again);
    }
  };
  if (doubts.hasGuessedWrong) {
    std::ranges::fill(contested, sim::ContestedWrites());
    runAgain();
  }
  if (isContested()) {
    for (sim::ContestedWrites& writes : contested) writes.seal();
    runAgain();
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

/// The times of the optimised programs, which are those that a card would run, if they come to an end.
std::optional<std::vector<sim::CallOutcome>> timeDespiteErrors(const Spec& spec, const Executable& executable,
                                                               const Plan& plan, sim::Options options,
                                                               bool& interrupted) {
  options.print = nullptr;
  Doubts unsettled(plan.launches.size());
  try {
    sim::Outcome outcome = runCalls(spec, executable, plan, options, unsettled);
    interrupted = outcome.interrupted;
    if (outcome.finished) return std::move(outcome.calls);
  } catch (const Unsupported&) {
    // Such as the step limit: an optimiser may make anything of a faulty program.
    return std::nullopt;
  }
  return std::nullopt;
}

/// The outcome of the programs as they were before optimisation, if it stands for the whole run.
std::optional<sim::Outcome> checkUnoptimized(const Spec& spec, const Executable& executable, const Plan& plan,
                                             const sim::Options& options) {
  const std::optional<Executable> plain = beforeOptimization(executable, plan);
  if (!plain) return std::nullopt;
  std::string printed;
  sim::Options unseen = options;
  unseen.print = [&](std::string_view text) { printed += text; };
  unseen.timeline = nullptr;
  sim::Outcome outcome = simulate(spec, *plain, unseen);
  if (!outcome.verdict.hasError() && !outcome.interrupted) return std::nullopt;
  if (options.print) options.print(printed);

  // An error that lets the run end may be turned off, and then the time counts.
  auto calls = outcome.finished ? timeDespiteErrors(spec, executable, plan, unseen, outcome.interrupted)
                                : std::nullopt;
  if (options.timeline != nullptr && !outcome.interrupted) {
    // Only now is it known which run to show.
    unseen.timeline = options.timeline;
    if (calls) {
      timeDespiteErrors(spec, executable, plan, unseen, outcome.interrupted);
    } else {
      outcome.interrupted = simulate(spec, *plain, unseen).interrupted;
    }
  }
  outcome.finished = outcome.finished && !outcome.interrupted;
  if (calls) {
    outcome.calls = std::move(*calls);
  } else if (outcome.interrupted && !outcome.calls.empty()) {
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
      Doubts none(plan.launches.size());
      return runCalls(spec, executable, plan, options, none, sampleBudget);
    }
    for (size_t i = 0; i < plan.launches.size(); ++i)
      checkSize(plan.launches[i], executable.calls[i], options);
    if (auto outcome = options.values ? checkUnoptimized(spec, executable, plan, options) : std::nullopt)
      return std::move(*outcome);
    return runTwiceIfContested(spec, executable, plan, options);
  } catch (const std::bad_alloc&) {
    throw Unsupported(
        executable.calls.empty() ? Location() : executable.calls.front().location,
        "this host has too little memory for the buffers and their checks; `estimate` needs far less");
  }
}

}  // namespace tilegauge::gpu
