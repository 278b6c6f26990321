#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "isa/aie/limits.h"
#include "models/aie/spec/configure/controller.h"

namespace tilegauge::aie {
namespace {

/// Gives the tasks of a sequence their descriptor slots, in the order of its steps as mlir-aie does.
class Assembler {
 public:
  explicit Assembler(Draft& draft) : draft_(draft), controller_(draft) {}

  /// Each chain is dropped once it has become instructions, which then take its room.
  void assemble(std::vector<sequence::Step> steps) {
    draft_.result.instructions.reserve(2 * steps.size());
    for (sequence::Step& step : steps) {
      location_ = &step.location;
      controller_.beginStep(step.location);
      std::visit([&](const auto& action) { run(action); }, step.action);
      if (auto* task = std::get_if<sequence::ConfigureTask>(&step.action))
        task->chain = std::vector<Descriptor>();
    }
  }

 private:
  struct Task {
    const sequence::ConfigureTask* written = nullptr;
    const Location* location = nullptr;
    /// One for each descriptor, or empty if it was refused.
    std::vector<int32_t> ids;
    bool hasChosenId = false;
    bool isStarted = false;
    bool isFreed = false;
    /// The `dma_free_task` since its last start.
    const Location* freedAt = nullptr;
  };

  struct Holder {
    /// The last that wrote the slot.
    std::optional<size_t> task;
    bool isStatic = false;
  };

  std::vector<Holder>& holdersOf(TileId tile) {
    const auto [entry, isNew] = holders_.try_emplace(tile, draft_.specOf(tile).descriptors);
    if (const auto slots = draft_.result.slots.find(tile); isNew && slots != draft_.result.slots.end()) {
      for (const auto& [id, slot] : slots->second) entry->second[id].isStatic = true;
    }
    return entry->second;
  }

  const Task* liveTaskOf(const Holder& holder) const {
    return holder.task && !tasks_[*holder.task].isFreed ? &tasks_[*holder.task] : nullptr;
  }

  /// Rewriting the slot of a task that has started is for the run to judge.
  bool claim(const ChannelId& channel, const Descriptor& descriptor) {
    if (!mayUseSlot(draft_, channel, *descriptor.id, {descriptor.location, *location_})) return false;
    Holder& holder = holdersOf(channel.tile)[*descriptor.id];
    if (const Task* other = liveTaskOf(holder); other != nullptr && !other->isStarted) {
      draft_.report(
          kResourceRule,
          fmt::format("descriptor {} of {} already holds a task that has been neither started nor freed",
                      *descriptor.id, draft_.nameOf(channel.tile)),
          {descriptor.location, *location_, noted(*other->location, "that task")});
    }
    holder.task = tasks_.size() - 1;
    return true;
  }

  /// Takes the lowest free slot. Failing that, one whose id the program chose: no op frees `dma_memcpy_nd`'s.
  std::optional<int32_t> allocate(const ChannelId& channel) {
    std::vector<Holder>& holders = holdersOf(channel.tile);
    const SlotRange range = slotsOf(draft_.spec, channel);
    for (const bool takesChosen : {false, true}) {
      for (int32_t id = range.begin; id < range.end; ++id) {
        const Task* other = liveTaskOf(holders[id]);
        const bool isFree = other == nullptr || (takesChosen && other->isStarted && other->hasChosenId);
        if (holders[id].isStatic || !isFree) continue;
        holders[id].task = tasks_.size() - 1;
        return id;
      }
    }
    if (!exhausted_.insert(channel.tile).second) return std::nullopt;
    const auto pool = std::span(holders).subspan(range.begin, range.end - range.begin);
    const auto statics = std::ranges::count_if(pool, &Holder::isStatic);
    refuseFullPool(
        draft_, channel,
        fmt::format("{}{} are held by tasks that have not been awaited or freed",
                    statics > 0 ? fmt::format("{} are static, ", statics) : "", pool.size() - statics),
        {*location_});
    return std::nullopt;
  }

  /// Empty if one cannot be had.
  std::vector<int32_t> chooseIds(const sequence::ConfigureTask& task) {
    for (const Descriptor& descriptor : task.chain) {
      if (descriptor.id && !claim(task.channel, descriptor)) return {};
    }
    std::vector<int32_t> ids;
    for (const Descriptor& descriptor : task.chain) {
      const std::optional<int32_t> id = descriptor.id ? *descriptor.id : allocate(task.channel);
      if (!id) return {};
      ids.push_back(*id);
    }
    return ids;
  }

  void run(const sequence::ConfigureTask& written) {
    Task& task = tasks_.emplace_back(Task{&written, location_});
    if (!draft_.hasChannel(written.channel, *location_)) return;
    if (written.chain.empty()) {
      draft_.report(kInvalidRule, "a task with no descriptor where at least one is needed", {*location_});
      return;
    }
    task.hasChosenId = written.chain[0].id.has_value();
    task.ids = chooseIds(written);
    const SlotUser user{written.channel, written.runs, chainFrom(written.chain, 0).isEndless, *location_};
    for (size_t index = 0; index < written.chain.size(); ++index) {
      const Descriptor& descriptor = written.chain[index];
      Slot slot = slotOf(draft_, descriptor, user);
      if (task.ids.empty()) continue;
      if (descriptor.next) slot.fields.next = task.ids.at(*descriptor.next);
      controller_.writeSlot(written.channel.tile, task.ids[index], std::move(slot));
    }
    checkRuns(draft_, written.runs, *location_);
  }

  void run(const sequence::StartTask& start) {
    Task& task = tasks_.at(start.task);
    task.isStarted = true;
    task.freedAt = nullptr;
    if (task.ids.empty()) return;
    const sequence::ConfigureTask& written = *task.written;
    for (const int32_t id : task.ids) {
      const size_t writer = *holdersOf(written.channel.tile)[id].task;
      if (writer == start.task) continue;
      draft_.report(
          "aie.descriptor-reuse",
          fmt::format("the task starts after another has been written over its descriptor, {} of {}", id,
                      draft_.nameOf(written.channel.tile)),
          {*location_, noted(*tasks_[writer].location, "the other task")}, Severity::Warning);
    }
    const int64_t runs = std::clamp<int64_t>(written.runs, 1, kMaxRuns);
    controller_.run(sequence::PushQueue{written.channel, task.ids[0], runs, written.issuesToken});
  }

  void run(const sequence::AwaitTask& await) {
    const Task& task = tasks_.at(await.task);
    const ChannelId& channel = task.written->channel;
    if (!task.written->issuesToken) {
      draft_.report(kInvalidRule,
                    "an await of a task that issues no token, where `issue_token = true` is needed",
                    {*location_, noted(*task.location, "the task")});
    } else if (!task.ids.empty() && !controller_.expectsToken(channel) &&
               !exhausted_.contains(channel.tile)) {
      draft_.report("deadlock",
                    fmt::format("the await needs a token from {}, where {}", toString(channel),
                                task.isStarted ? "earlier waits have taken each that the started tasks issue"
                                               : "its task has not been started"),
                    {*location_, noted(*task.location, "the task")});
    }
    if (!task.ids.empty()) controller_.run(sequence::Sync{channel});
    release(await.task);
  }

  /// A free may follow an await, which has freed the task already.
  void run(const sequence::FreeTask& free) {
    if (const Location* first = std::exchange(tasks_.at(free.task).freedAt, location_)) {
      draft_.report(kInvalidRule, "the task is freed a second time",
                    {*location_, noted(*first, "the first time")});
    }
    release(free.task);
  }

  void release(size_t index) {
    Task& task = tasks_[index];
    if (std::exchange(task.isFreed, true)) return;
    const TileId tile = task.written->channel.tile;
    for (const int32_t id : task.ids) {
      if (holdersOf(tile)[id].task == index) controller_.freeSlot(tile, id);
    }
  }

  void run(const auto& action) { controller_.run(action); }

  Draft& draft_;
  ControllerCode controller_;
  const Location* location_ = nullptr;
  std::vector<Task> tasks_;
  std::map<TileId, std::vector<Holder>> holders_;
  /// The tiles that have run out of slots, which is said once.
  std::set<TileId> exhausted_;
};

}  // namespace

void assembleSequence(Draft& draft) {
  if (draft.design.sequence) Assembler(draft).assemble(std::exchange(*draft.design.sequence, {}));
}

}  // namespace tilegauge::aie
