#include <fmt/format.h>

#include <algorithm>

#include "models/aie/spec/configure/slots.h"

namespace tilegauge::aie {
namespace {

/// A descriptor that some static task reaches.
struct Use {
  const StaticTask* task = nullptr;
  Slot slot;
  std::optional<int32_t> id;
};

/// The descriptors of one tile, by their index in the design.
using Uses = std::map<size_t, Use>;

void chooseIds(Draft& draft, Uses& uses) {
  std::map<int32_t, const Use*> holders;
  for (auto& [index, use] : uses) {
    const Descriptor& descriptor = draft.design.descriptors[index];
    if (!descriptor.id || !mayUseSlot(draft, use.task->channel, *descriptor.id, {descriptor.location}))
      continue;
    use.id = *descriptor.id;
    if (const auto [first, isNew] = holders.try_emplace(*use.id, &use); !isNew) {
      draft.report(
          kResourceRule,
          fmt::format("two descriptors of {} have id {}", draft.nameOf(use.task->channel.tile), *use.id),
          {descriptor.location, noted(first->second->slot.location, "the other")});
    }
  }
  for (auto& [index, use] : uses) {
    if (draft.design.descriptors[index].id) continue;
    const SlotRange range = slotsOf(draft.spec, use.task->channel);
    for (int32_t id = range.begin; id < range.end && !use.id; ++id) {
      if (holders.try_emplace(id, &use).second) use.id = id;
    }
    if (use.id) continue;
    const auto needed = std::ranges::count(uses, range.begin, [&](const Uses::value_type& other) {
      return slotsOf(draft.spec, other.second.task->channel).begin;
    });
    refuseFullPool(draft, use.task->channel, fmt::format("the design needs {}", needed),
                   {use.slot.location, use.task->location});
    return;
  }
}

}  // namespace

void loadStaticTasks(Draft& draft) {
  const std::vector<Descriptor>& descriptors = draft.design.descriptors;
  std::map<TileId, Uses> tiles;
  std::vector<std::pair<const StaticTask*, Chain>> tasks;
  for (const StaticTask& task : draft.design.tasks) {
    if (!draft.hasChannel(task.channel, task.location)) continue;
    checkRuns(draft, task.runs, task.location);
    const Chain& chain = tasks.emplace_back(&task, chainFrom(descriptors, task.start)).second;
    for (const size_t index : chain.descriptors) {
      Slot slot =
          slotOf(draft, descriptors[index], {task.channel, task.runs, chain.isEndless, task.location});
      tiles[task.channel.tile].try_emplace(index, Use{&task, std::move(slot)});
    }
  }

  for (auto& [tile, uses] : tiles) {
    chooseIds(draft, uses);
    for (auto& [index, use] : uses) {
      if (const auto next = descriptors[index].next) use.slot.fields.next = uses.at(*next).id;
      if (use.id) draft.result.slots[tile][*use.id] = use.slot;
    }
  }

  for (const auto& [task, chain] : tasks) {
    const Uses& uses = tiles[task->channel.tile];
    // Two channels may share a descriptor, whose id was chosen for the first.
    for (const size_t index : chain.descriptors) {
      const Use& use = uses.at(index);
      if (use.id && use.task != task)
        mayUseSlot(draft, task->channel, *use.id, {task->location, use.slot.location});
    }
    const std::optional<int32_t> start = uses.at(task->start).id;
    if (start && !draft.traceChannels.contains(task->channel))
      draft.result.startup.push_back(
          {controller::Push{task->channel, *start, task->runs}, 0, task->location});
  }
}

}  // namespace tilegauge::aie
