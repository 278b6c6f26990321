#include "models/ipu/engine/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "isa/ipu/wording.h"
#include "models/ipu/engine/profile.h"
#include "models/ipu/engine/sequencer.h"
#include "models/ipu/spec/budget.h"
#include "models/ipu/spec/load.h"

namespace tilegauge::ipu {
namespace {

/// The instructions that `check` spends on the functions of one graph.
constexpr uint64_t kStepsOfACheck = 200'000'000;
constexpr size_t kCallsWithTiles = 16;

void requireBuffersToFit(const Graph& graph, const Buffers& buffers) {
  for (const Variable& variable : graph.variables) {
    const auto buffer = variable.kind == Variable::Kind::Host ? buffers.find(variable.name) : buffers.end();
    if (buffer == buffers.end() || buffer->second.type.bytes() == variable.type.bytes()) continue;
    throw InputError(variable.location,
                     fmt::format("the buffer {} is {}, where {} is needed", quote(variable.name),
                                 toString(buffer->second.type), toString(variable.type)));
  }
}

/// Runs each function without values, for each state that a vertex gives it.
void checkFunctions(const Schedule& schedule, Verdict& verdict) {
  StepLimit limit(kStepsOfACheck);
  Workers workers(schedule, false, limit);
  std::vector<core::Memory> fields;
  for (const ScheduledStep& step : schedule.steps) {
    for (const auto& [vertex, firstField] : step.vertices) {
      if (schedule.graph.codelets[vertex->codelet].isLibrary) continue;
      const auto places = std::span(step.fields).subspan(firstField, vertex->fields.size());
      fields.clear();
      for (const FieldPlace& place : places) fields.push_back({.size = place.size});
      try {
        workers.run(*vertex, places, fields);
      } catch (Fault& fault) {
        return report(verdict, std::move(fault.finding));
      } catch (const Unsupported&) {
        if (limit.left() > 0) throw;
        verdict.notChecked.push_back(
            {"the accesses of vertices from " + describe(schedule.graph, *vertex) + " on",
             fmt::format("`check` follows them for {} instructions", kStepsOfACheck)});
        return;
      }
    }
  }
}

/// The last step that writes a part, in the order of the program.
const Step* lastWriterOf(const Schedule& schedule, uint32_t part) {
  const auto writesIt = [&](const PartUse& use) { return use.part == part && use.isWritten; };
  for (const ScheduledStep& step : std::views::reverse(schedule.steps)) {
    if (std::ranges::any_of(step.uses, writesIt)) return step.step;
  }
  return nullptr;
}

/// Reports a result that is not defined, once: from then on it counts as written.
void checkResult(const Schedule& schedule, const History& history, uint32_t variable, Region& region,
                 Verdict& verdict) {
  const std::optional<uint64_t> first = region.firstMarked(0, region.bytes.size(), kUnwrittenOnHost);
  const Step* writer = first ? lastWriterOf(schedule, schedule.firstParts[variable]) : nullptr;
  if (writer == nullptr) return;
  const bool isComputed = (region.markAt(*first) & core::kComputed) != 0;
  const uint64_t width = schedule.layouts[variable].width();
  uint64_t bytes = 0;
  for (uint8_t& mark : std::span(region.marks(), region.bytes.size())) {
    if (mark != kUnwrittenOnHost) bytes += std::exchange(mark, 0) != 0 ? 1 : 0;
  }
  const uint64_t others = (bytes - 1) / width;
  Finding finding = {"uninitialized-read",
                     Severity::Error,
                     fmt::format("element {} of {}{} {} from memory that nothing wrote", *first / width,
                                 quote(schedule.graph.variables[variable].name),
                                 others == 0 ? " is" : fmt::format(" and {} more are", others),
                                 isComputed ? "computed" : "copied"),
                     {noted(writer->location, "written to the host here")}};
  history.explain({variable, static_cast<int64_t>(*first / width)}, finding);
  finding.locations.front().note.clear();
  report(verdict, std::move(finding));
}

/// Looks at what the call left on the host.
void inspectHost(const Schedule& schedule, const History& history, HostMemory& host,
                 const sim::Options& options, sim::Crew& crew, sim::Outcome& outcome) {
  for (uint32_t v = 0; v < schedule.graph.variables.size(); ++v) {
    const Variable& variable = schedule.graph.variables[v];
    if (variable.kind != Variable::Kind::Host) continue;
    checkResult(schedule, history, v, host.regionOf(variable, crew), outcome.verdict);
    if (!options.watch || options.watch->buffer != variable.name) continue;
    if (auto write = history.lastWriteOf({v, static_cast<int64_t>(options.watch->element)})) {
      write->call = outcome.calls.size() - 1;
      outcome.lastWrite = std::move(write);
    }
  }
}

NotChecked uncheckedBudget(const Graph& graph) {
  return {fmt::format("the exchange budget of {}", graph.name), "data decide how much is exchanged"};
}

void runCall(const LoadedGraph& loaded, HostMemory& host, const sim::Options& options,
             const sim::Progress& progress, sim::Outcome& outcome) {
  // The caller may fork between calls.
  sim::Crew crew(options.threads);
  const Schedule& schedule = *loaded.schedule;
  Sequencer sequencer(schedule, host, options, progress, crew, outcome.verdict);
  outcome.finished = sequencer.run();
  outcome.interrupted = sequencer.isInterrupted();
  if (outcome.calls.size() > kCallsWithTiles && options.timeline == nullptr)
    outcome.calls.back().tiles = std::vector<sim::TileLoad>();
  outcome.calls.push_back(profileOf(loaded, sequencer));
  if (options.values) inspectHost(schedule, sequencer.history(), host, options, crew, outcome);
  if (!loaded.mayExceedBudget) return;
  const Tally& tally = sequencer.tally();
  if (!tally.assumptions.empty())
    return outcome.verdict.notChecked.push_back(uncheckedBudget(schedule.graph));
  std::vector<uint64_t> executions(tally.steps.size());
  std::ranges::transform(tally.steps, executions.begin(), &StepTally::executions);
  checkBudget(schedule, executions, outcome.verdict);
}

}  // namespace

Verdict check(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers) {
  Verdict verdict;
  for (const Graph& graph : calls) {
    requireBuffersToFit(graph, buffers);
    LoadedGraph loaded = load(spec, graph);
    if (!loaded.verdict.hasError()) checkFunctions(*loaded.schedule, loaded.verdict);
    if (loaded.mayExceedBudget) loaded.verdict.notChecked.push_back(uncheckedBudget(graph));
    verdict.append(loaded.verdict);
  }
  return verdict;
}

void Session::add(const Graph& graph, size_t later) {
  requireBuffersToFit(graph, buffers_);
  const LoadedGraph loaded = load(spec_, graph);
  rules_.append(loaded.verdict);
  if (!loaded.verdict.hasError()) {
    return calls_.run(later, graph.location, [&](const sim::Progress& progress, sim::Outcome& outcome) {
      runCall(loaded, host_, options_, progress, outcome);
    });
  }
  sim::Outcome& refusal = calls_.refuse();
  if (loaded.schedule && loaded.memory.tiles[loaded.memory.fullest].bytes() > spec_.tileBytes &&
      refusal.calls.size() < kCallsWithTiles)
    refusal.calls.push_back(footprintOf(loaded));
}

sim::Outcome Session::finish() && {
  sim::Outcome outcome = std::move(calls_).finish([this] { return std::move(host_).release(); });
  outcome.verdict.append(std::exchange(outcome.verdict, std::move(rules_)));
  return outcome;
}

sim::Outcome simulate(const Spec& spec, std::span<const Graph> calls, const Buffers& buffers,
                      const sim::Options& options) {
  Session session(spec, buffers, options);
  for (size_t i = 0; i < calls.size() && !session.isInterrupted(); ++i)
    session.add(calls[i], calls.size() - 1 - i);
  return std::move(session).finish();
}

}  // namespace tilegauge::ipu
