#include "models/ipu/engine/sequencer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "isa/ipu/steps.h"
#include "isa/ipu/wording.h"
#include "models/ipu/engine/deciding.h"

namespace tilegauge::ipu {
namespace {

using Work = Tiles::Work;

}  // namespace

Sequencer::Sequencer(const Schedule& schedule, HostMemory& host, const sim::Options& options,
                     const sim::Progress& progress, sim::Crew& crew, Verdict& verdict)
    : schedule_(schedule),
      hasValues_(options.values),
      verdict_(verdict),
      progress_(progress),
      forecast_(schedule),
      limit_(options.stepLimit, [this] { progress_.report(tiles_.latest(), done_, forecast_.whole()); }),
      tiles_(schedule.spec, schedule.tiles),
      memories_(
          schedule, host,
          hasValues_ ? std::vector(schedule.graph.variables.size(), true) : decidingVariables(schedule.graph),
          crew),
      history_(schedule),
      computeSets_(schedule, hasValues_, memories_, history_, limit_, crew, verdict),
      tracks_(options.timeline, schedule, tiles_),
      tally_{std::vector<StepTally>(schedule.steps.size())} {}

bool Sequencer::run() {
  bool hasFault = false;
  try {
    limit_.pulse();
    for (const uint32_t number : schedule_.program) {
      runStep(number);
      memories_.retire(number);
    }
  } catch (Fault& fault) {
    report(verdict_, std::move(fault.finding));
    hasFault = true;
  } catch (const sim::Interrupted&) {
    isInterrupted_ = true;
  }
  tally_.cycles = tiles_.finish();
  tracks_.close();
  collectLines(hasFault);
  for (const Location& location : computeSets_.workers().guesses())
    assume(location, "the path of a vertex: a branch goes each way in turn, and a loop has one trip");
  return !hasFault && !isInterrupted_;
}

void Sequencer::runAll(std::span<const uint32_t> steps) {
  for (const uint32_t number : steps) runStep(number);
}

/// Says whether the step writes anything that has bytes.
bool Sequencer::begin(uint32_t number) {
  const ScheduledStep& step = schedule_.steps[number];
  limit_.spend(kStepsOfAStep + kStepsOfATile * (step.vertices.size() + step.traffic.tiles.size()),
               step.step->location);
  ++tally_.steps[number].executions;
  return memories_.prepare(number);
}

void Sequencer::runStep(uint32_t number) {
  const ScheduledStep& step = schedule_.steps[number];
  const Location& location = step.step->location;
  const double doneAfter = done_ + forecast_.workOf(number);
  const bool writes = begin(number);
  const auto runCopy = [&](const Copy& copy) {
    transfer(step);
    if (!writes) return;
    const auto [exchanged, copied, host] = step.traffic.bytes;
    limit_.spend((exchanged + copied + host) / kBytesPerStep, location);
    memories_.copy(step, copy);
  };
  const auto runIf = [&](const If& choice) {
    const std::optional<bool> holds = test(number, choice.predicate);
    if (!holds) assume(location, "a branch: its first way is taken");
    runAll(step.bodies[holds.value_or(true) ? 0 : 1]);
  };
  const auto runWhile = [&](const While& loop) {
    for (bool isFirst = true;; isFirst = false) {
      runAll(step.bodies[0]);
      if (!isFirst) begin(number);
      const std::optional<bool> holds = test(number, loop.predicate);
      if (!holds) assume(location, "when a loop ends: it has one trip");
      if (!holds.value_or(isFirst)) return;
      runAll(step.bodies[1]);
    }
  };
  std::visit(Overloaded{[&](const ComputeSet&) { compute(number); }, runCopy,
                        [&](const Repeat& loop) { repeat(number, loop.count); }, runIf, runWhile,
                        [&](const Sync&) { sync(location); },
                        [&](const WriteUndef& undefined) { memories_.forget(undefined); },
                        [&](const CycleCount& count) { readCounters(step, count); }},
             step.step->action);
  done_ = doneAfter;
  if (!writes) return;
  ++writes_;
  if (hasValues_) history_.record(number, tiles_.latest());
}

void Sequencer::repeat(uint32_t number, int64_t count) {
  const ScheduledStep& step = schedule_.steps[number];
  const auto runTrip = [&] {
    limit_.spend(kStepsOfATile, step.step->location);
    runAll(step.bodies[0]);
    control(step.step->location);
  };
  if (count <= 0) return;
  const uint64_t writes = writes_;
  runTrip();
  if (count <= 2 || writes_ != writes) {
    for (int64_t trip = 1; trip < count; ++trip) runTrip();
    return;
  }
  // No value changes, and the first trip has brought the tiles into step. So all the others are alike.
  const Tiles::Clocks clocks = tiles_.clocks();
  const std::vector<StepTally> before(tally_.steps.begin() + number, tally_.steps.begin() + step.end);
  runTrip();
  const uint64_t times = count - 2;
  tiles_.repeat(clocks, times);
  tracks_.drawTrips(times, step.step->location);
  for (size_t i = 0; i < before.size(); ++i) {
    for (const auto field : {&StepTally::executions, &StepTally::slowest, &StepTally::all}) {
      uint64_t& now = tally_.steps[number + i].*field;
      now += (now - before[i].*field) * times;
    }
  }
}

void Sequencer::compute(uint32_t number) {
  StepTally& tally = tally_.steps[number];
  uint64_t slowest = 0;
  const auto charge = [&](const TileCost& cost) {
    tiles_.work(cost.longest->tile, Work::Compute, cost.cycles);
    tally.all += cost.cycles;
    if (cost.cycles <= slowest) return;
    slowest = cost.cycles;
    tally.culprit = cost.longest;
  };
  const auto pulse = [&](double share) {
    progress_.report(tiles_.latest(), done_ + share * forecast_.workOf(number), forecast_.whole());
  };
  try {
    computeSets_.run(number, static_cast<uint64_t>(forecast_.workOf(number)), charge, pulse);
  } catch (const sim::Interrupted&) {
    --tally.executions;
    throw;
  } catch (const Fault&) {
    tracks_.drawComputeSet(number);
    throw;
  }
  tally.slowest += slowest;
  tracks_.drawComputeSet(number);
}

void Sequencer::transfer(const ScheduledStep& step) {
  const Traffic& traffic = step.traffic;
  for (const Traffic::OfTile& each : traffic.tiles) tiles_.work(each.tile, Work::Copy, each.copyCycles);
  tracks_.drawMoves("copy", step, &Traffic::OfTile::copiedBytes);
  if (traffic.exchangeCycles == 0) return;
  sync(step.step->location);
  for (const Traffic::OfTile& each : traffic.tiles) {
    if (each.transferCycles > 0) tiles_.work(each.tile, Work::Exchange, traffic.exchangeCycles);
  }
  tracks_.drawMoves("exchange", step, &Traffic::OfTile::receivedBytes);
}

void Sequencer::sync(const Location& location) {
  tiles_.sync();
  tracks_.drawSync(location);
}

void Sequencer::control(const Location& location) {
  tiles_.controlAll(schedule_.spec.loopCycles);
  tracks_.drawControl(location);
}

void Sequencer::readCounters(const ScheduledStep& step, const CycleCount& count) {
  for (const View& view : count.views) {
    const Cycle now = tiles_.timeOf(placeOf(schedule_.layouts, view.variable, view.elements.offset).tile);
    memories_.store(view, std::bit_cast<std::array<std::byte, sizeof now>>(now).data());
  }
  for (const PartUse& use : step.uses)
    tiles_.work(schedule_.partAt(use.part).tile, Work::Counter, schedule_.spec.counterCycles);
  tracks_.drawControl(step.step->location);
}

/// Empty if the run lacks its value.
std::optional<bool> Sequencer::test(uint32_t number, const View& predicate) {
  const ScheduledStep& step = schedule_.steps[number];
  transfer(step);
  control(step.step->location);
  const Place place = placeOf(schedule_.layouts, predicate.variable, predicate.elements.offset);
  const Region* region = memories_.at(place);
  const int64_t width = schedule_.layouts[predicate.variable].width();
  if (region != nullptr && !region->firstMarked(place.offset * width, (place.offset + 1) * width)) {
    return std::ranges::any_of(region->bytes.subspan(place.offset * width, width),
                               [](std::byte byte) { return byte != std::byte{0}; });
  }
  if (!hasValues_) return std::nullopt;
  Fault fault = {{"uninitialized-read",
                  Severity::Error,
                  "a predicate depends on memory that nothing wrote",
                  {noted(step.step->location, "it decides this")}}};
  history_.explain({place.variable, place.element}, fault.finding);
  throw fault;
}

void Sequencer::assume(const Location& location, std::string_view what) {
  std::string assumption = fmt::format("at {}, data decide {}", toString(location), what);
  if (std::ranges::count(tally_.assumptions, assumption) == 0)
    tally_.assumptions.push_back(std::move(assumption));
}

/// How far other tiles had come at a fault depends on the threads, so their instructions cannot count then.
void Sequencer::collectLines(bool hasFault) {
  const Graph& graph = schedule_.graph;
  std::map<uint32_t, uint64_t> functions;
  for (const StepTally& step : tally_.steps) {
    if (step.culprit == nullptr) continue;
    const Codelet& codelet = graph.codelets[step.culprit->codelet];
    // Only a function that the user wrote has lines of its own.
    if (codelet.isLibrary || codelet.fields.empty() || !graph.placement.empty() || hasFault) {
      const Location& place = locationAt(graph, step.culprit->location);
      tally_.lines[{place.file, place.line}] += step.slowest;
    } else {
      functions[step.culprit->codelet] += step.slowest;
    }
  }
  if (!functions.empty()) computeSets_.gatherTallies();
  for (const auto& [codelet, cycles] : functions)
    computeSets_.workers().addLines(codelet, cycles, tally_.lines);
}

}  // namespace tilegauge::ipu
