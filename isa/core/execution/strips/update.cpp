#include "isa/core/execution/strips/update.h"

#include <algorithm>

namespace tilegauge::core {

void findUpdate(StripPlan::Access& store, const Columns& columns, const ScalarBody& body, StripPlan& plan) {
  using Access = StripPlan::Access;
  const auto isNear = [&](const Access& other) { return other.memory == store.memory; };
  if (!store.stored || std::ranges::count_if(plan.accesses, isNear) != 2) return;
  Access& load = *std::ranges::find_if(plan.accesses, isNear);
  if (load.stored || columns.isUniform(load.contents) || load.bytes != store.bytes ||
      (load.mask && load.mask != store.mask))
    return;

  std::vector<StripPlan::Task> tasks = columns.usersOf(load.contents);
  const auto depends = [&](StripPlan::Mask column) {
    return column &&
           (column == load.contents || std::ranges::count(tasks, *column, &StripPlan::Task::result) != 0);
  };
  const auto computes = [](const StripPlan::Task& task) {
    return task.kind == StripPlan::Task::Kind::Compute;
  };
  const auto storesIt = [&](const Access& other) { return &other != &store && depends(other.stored); };
  const auto isMasked = [&](const StripPlan::Block& block) { return depends(block.mask); };
  const auto outlives = [&](const StripPlan::Output& output) {
    return depends(output.column) && body.writers.at(output.target)->opcode == Opcode::Move;
  };
  if (tasks.size() > StripPlan::kLongestCycle || !std::ranges::all_of(tasks, computes) ||
      std::ranges::any_of(plan.accesses, storesIt) || std::ranges::any_of(plan.blocks, isMasked) ||
      std::ranges::any_of(plan.outputs, outlives)) {
    return;
  }
  load.isUpdated = true;
  store.update = {static_cast<uint32_t>(&load - plan.accesses.data()), std::move(tasks)};
}

}  // namespace tilegauge::core
