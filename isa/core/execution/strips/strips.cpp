#include "isa/core/execution/strips/strips.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "isa/core/execution/execution.h"
#include "isa/core/execution/strips/body.h"

namespace tilegauge::core {
namespace {

using Task = StripPlan::Task;
using Shape = StripPlan::Shape;

/// Fewer are quicker one by one.
constexpr uint64_t kFewestTrips = 8;
/// After each failure the handlers take twice as many trips, from 16 up to 4096.
constexpr uint64_t kFirstPause = 16;
constexpr uint32_t kMostDoublings = 8;
constexpr size_t kVectorBytes = 32;

/// The handlers find out whether a loop that may never end repeats itself, so it needs a counter that rules
/// that out.
bool movesOn(const StripPlan& plan, const Execution& execution) {
  constexpr uint64_t kLargestStep = 1024;
  return std::ranges::any_of(plan.steps, [&](Register step) {
    return execution.values[step] != 0 && execution.values[step] + kLargestStep <= 2 * kLargestStep;
  });
}

/// One task alone may read its own result one lane late, as its lanes are computed in order.
void computeAlone(const Task& task, const Strip& strip) {
  uint64_t* result = strip[task.result];
  const uint64_t* a = strip[task.operands[0]];
  const uint64_t* b = strip[task.operands[1]];
  const uint64_t* c = strip[task.operands[2]];
  const Form form = task.formUnder(strip.rounding);
  if (task.shape == Shape::Varying) return task.semantics->lanes(result, a, b, c, strip.trips, form);
  result[0] = task.semantics->lane(a[0], b[0], c[0], form);
  result[1] = task.shape == Shape::Uniform ? result[0] : task.semantics->lane(a[1], b[1], c[1], form);
}

[[gnu::noinline]] void computeInTurn(std::span<const Task> tasks, const Strip& strip) {
  const Turns turns(tasks, strip);
  for (size_t trip = 0; trip < strip.trips; ++trip) turns.take(trip);
}

/// The trips in which a mask holds.
uint64_t countOf(const uint64_t* mask, size_t trips) { return -std::reduce(mask, mask + trips); }

void commitRegisters(const Strip& strip, Execution& execution) {
  for (const auto& [target, column, type] : strip.plan.outputs) {
    execution.values[target] = type.wrap(strip.lastOf(column));
    execution.marks[target] = 0;
  }
}

void charge(const Strip& strip, Execution& execution) {
  for (const auto& [number, mask] : strip.plan.blocks) {
    const uint64_t times = mask ? countOf(strip[*mask], strip.trips) : strip.trips;
    BlockState& block = execution.blocks[number];
    block.executions += times;
    execution.request.cycles += times * block.cycles;
    execution.steps += times * block.steps;
    if (const Instruction& end = execution.program.blocks[number].back(); end.opcode == Opcode::Loop) {
      execution.loops[end.detail].entries += times;
      execution.request.cycles += times * execution.costs.loops[end.detail];
    }
  }
}

}  // namespace

const Strips::Known& Strips::knownOf(uint32_t last, Execution& execution) {
  if (known_[last]) return *known_[last];
  known_[last] = std::make_unique<Known>(planStrips(execution.program, execution.flow, last));
  Known& known = *known_[last];
  if (!known.plan) return known;
  for (const StripPlan::Access& access : known.plan->accesses) {
    const auto isIt = [&](const Site& site) {
      return &site.access == &execution.program.accesses[access.number];
    };
    known.sites.push_back(&*std::ranges::find_if(execution.sites, isIt));
  }
  for (const StripPlan::Block& block : known.plan->blocks)
    known.mostSteps += execution.blocks[block.number].steps;
  lanes_.resize(std::max(lanes_.size(), known.plan->lanes + kVectorBytes));
  footprints_.resize(std::max(footprints_.size(), known.sites.size()));
  return known;
}

void Strips::run(uint32_t last, Execution& execution) {
  StripPace& pace = execution.blocks[last].pace;
  const Instruction& end = execution.program.blocks[last].back();
  LoopState* counted = end.opcode == Opcode::Next ? &execution.loops[end.detail] : nullptr;
  if (counted != nullptr && counted->remaining < kFewestTrips) {
    pace.pause = counted->remaining;
    return;
  }
  const Known& known = knownOf(last, execution);
  pace.pause = known.plan ? 1 : StripPace::kForEver;
  if (!known.plan) return;
  const Value induction = counted != nullptr ? entryOf(execution.program, end.detail).result : Value();
  const bool mayRepeat = counted == nullptr || (counted->isEndless && !induction);

  for (bool isFirst = true; execution.steps < execution.lastStep; isFirst = false) {
    uint64_t wanted =
        counted != nullptr ? std::min<uint64_t>(counted->remaining, StripPlan::kTrips) : pace.trips;
    // The trip that uses up the budget is left to the handlers.
    const uint64_t stepsLeft = execution.lastStep - execution.steps - 1;
    if (wanted * known.mostSteps > stepsLeft) wanted = stepsLeft / known.mostSteps;
    if (wanted < kFewestTrips) return;

    const size_t trips =
        mayRepeat && !movesOn(*known.plan, execution) ? 0 : runStrip(known, wanted, execution);
    if (counted != nullptr && trips > 0) {
      counted->remaining -= trips;
      uint64_t& index = execution.values[induction.first];
      if (induction)
        index = induction.type.wrap(index + (counted->remaining == 0 ? trips - 1 : trips) * counted->stride);
    }
    if (isFirst || trips == wanted)
      pace.trips = std::clamp<size_t>(2 * trips, 2 * kFewestTrips, StripPlan::kTrips);
    if (isFirst && trips < kFewestTrips) {
      pace.pause = kFirstPause << pace.failures;
      pace.failures = std::min(pace.failures + 1, kMostDoublings);
      return;
    }
    pace.failures = 0;
    if (trips < wanted) return;
  }
}

size_t Strips::runStrip(const Known& known, size_t trips, Execution& execution) {
  const size_t gap = -reinterpret_cast<uintptr_t>(lanes_.data()) % kVectorBytes / sizeof(uint64_t);
  Strip strip = {*known.plan, lanes_.data() + gap, trips, execution.rounding};
  if (!compute(strip, execution) || !canPutOffStores(strip.plan)) return 0;
  commitAccesses(strip, known, execution);
  commitRegisters(strip, execution);
  charge(strip, execution);
  trips_ += strip.trips;
  return strip.trips;
}

bool Strips::compute(Strip& strip, const Execution& execution) {
  for (const Task& input : strip.plan.inputs) {
    if (execution.marks[input.detail] != 0) return false;
    std::fill_n(strip[input.result], 2, execution.values[input.detail]);
  }
  const std::span<const Task> tasks = strip.plan.tasks;
  for (size_t i = 0; i < tasks.size(); i += tasks[i].cycle) {
    const Task& task = tasks[i];
    uint64_t* result = strip[task.result];
    if (task.kind == Task::Kind::Compute) {
      task.cycle == 1 ? computeAlone(task, strip) : computeInTurn(tasks.subspan(i, task.cycle), strip);
    } else if (task.kind == Task::Kind::Locate) {
      const StripPlan::Access& access = strip.plan.accesses[task.detail];
      Footprint& footprint = footprints_[task.detail];
      const bool isUniform = task.shape == Shape::Uniform;
      if (!footprint.locate(access, strip, execution.memories)) return false;
      if (access.needsContents && !footprint.load(result, isUniform ? 1 : strip.trips) && !access.isUpdated)
        return false;
      if (isUniform) result[1] = result[0];
    } else if (task.kind == Task::Kind::Require) {
      const uint64_t* holds = strip[task.operands[0]];
      if (countOf(holds, strip.trips) != strip.trips)
        strip.trips = std::find(holds, holds + strip.trips, 0) - holds;
      if (strip.trips < 2) return false;
    } else {
      result[0] = *strip[task.operands[0]];
      if (task.kind == Task::Kind::Count) result[1] = result[0] + *strip[task.operands[1]];
    }
  }
  return true;
}

bool Strips::canPutOffStores(const StripPlan& plan) const {
  const size_t count = plan.accesses.size();
  for (size_t store = 0; store < count; ++store) {
    const std::optional<StripPlan::Access::Update>& update = plan.accesses[store].update;
    for (size_t other = 0; plan.accesses[store].stored && other < count; ++other) {
      const Footprint& footprint = footprints_[other];
      const bool isFine = update && other == update->load
                              ? footprint.isDefinedAfter(footprints_[store])
                              : other == store || footprint.canIgnore(footprints_[store]);
      if (!isFine) return false;
    }
  }
  return true;
}

/// Trails are opened, and bytes get their last values and tags, in the order that the handlers would have
/// had.
void Strips::commitAccesses(const Strip& strip, const Known& known, Execution& execution) {
  order_.clear();
  for (uint32_t i = 0; i < known.sites.size(); ++i) {
    if (const size_t first = footprints_[i].firstTrip(strip.trips); first < strip.trips)
      order_.emplace_back(first, i);
  }
  const auto sort = [&] {
    if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);
  };
  sort();
  for (auto& [rank, i] : order_) {
    Site& site = *known.sites[i];
    if (site.trail.memory != footprints_[i].memory()) site.open(execution, footprints_[i].memory());
    rank = footprints_[i].rank();
  }
  sort();
  for (const auto& [rank, i] : order_) {
    const std::optional<StripPlan::Access::Update>& update = strip.plan.accesses[i].update;
    if (update && !footprints_[update->load].canIgnore(footprints_[i])) {
      footprints_[i].update(footprints_[update->load], known.sites[i]->trail, strip);
    } else {
      footprints_[i].commit(known.sites[i]->trail, strip);
    }
  }
}

}  // namespace tilegauge::core
