#include "models/aie/engine/units/controller.h"

#include <fmt/core.h>

#include <ranges>

#include "isa/base/text.h"

namespace tilegauge::aie {
namespace {

Location noted(Location location, std::string note) {
  location.note = std::move(note);
  return location;
}

bool movesTheSame(const Slot& a, const Slot& b) {
  return a.fields == b.fields && a.hostBuffer == b.hostBuffer && a.memory == b.memory && a.word == b.word;
}

}  // namespace

Controller::Controller(Identity identity, const Setting& setting, const Configuration& configuration,
                       Channels& channels)
    : Unit(std::move(identity)),
      setting_(setting),
      channels_(channels),
      launchAt_(configuration.startup.size()) {
  setting.scheduler.add(*this);
  for (const auto& [tile, slots] : configuration.slots) {
    for (const auto& [id, slot] : slots) slotsOf(tile).at(id) = LoadedSlot(setting, tile, slot);
  }
  for (const auto* list : {&configuration.startup, &configuration.instructions}) {
    for (const controller::Instruction& instruction : *list) {
      const size_t at = program_.size();
      program_.push_back(&instruction);
      if (const auto* push = std::get_if<controller::Push>(&instruction.action))
        lastStarts_[push->channel] = lastStartsOn_[push->channel.tile] = at;
      if (const auto* set = std::get_if<controller::SetLock>(&instruction.action)) lastSets_[set->lock] = at;
      if (const auto* write = std::get_if<controller::WriteMemory>(&instruction.action))
        lastWrites_[write->tile] = at;
    }
  }
}

SlotTable& Controller::slotsOf(TileId tile) {
  return slots_.try_emplace(tile, setting_.spec.of(setting_.spec.kindOf(tile)).descriptors).first->second;
}

auto Controller::channelsOf(TileId tile) const {
  return std::ranges::subrange(channels_.lower_bound({tile}),
                               channels_.lower_bound({{tile.column, tile.row + 1}})) |
         std::views::values;
}

void Controller::step() {
  Scheduler& scheduler = setting_.scheduler;
  for (;; ++next_) {
    if (next_ == launchAt_) charge(Reason::Launch, launchEnd());
    if (next_ == program_.size()) break;
    const controller::Instruction& instruction = *program_[next_];
    // A write takes effect when it is through, and a token is looked at when it has come.
    const bool paysLast = std::holds_alternative<controller::Sync>(instruction.action);
    if (!paysLast && !std::exchange(isPaid_, true)) charge(Reason::Busy, time() + instruction.cycles);
    if (scheduler.sleepsUntil(*this, time())) return;
    if (obstacle_ != nullptr && !paysLast) charge(Reason::Queue, scheduler.now());
    if (!std::visit([&](const auto& action) { return execute(action); }, instruction.action)) return;
    if (paysLast) charge(Reason::Busy, time() + instruction.cycles);
    ends_.push_back(time());
    obstacle_ = nullptr;
    isPaid_ = isForced_ = false;
  }
  if (scheduler.sleepsUntil(*this, time())) return;
  hasEnded_ = true;
  scheduler.stop();
}

bool Controller::execute(const controller::WriteSlot& write) {
  LoadedSlot& loaded = slotsOf(write.tile).at(write.id);
  const bool changes = loaded.slot == nullptr || !movesTheSame(*loaded.slot, *write.slot);
  for (const Channel& channel : channelsOf(write.tile)) {
    obstacle_ = &channel;
    if (changes && !isForced_ && channel.awaitsSlot(write.id)) return false;
  }
  warnOfReuse(write.tile, write.id, "written again");
  for (Channel& channel : channelsOf(write.tile)) {
    if (channel.lastUserOf(write.id) >= channel.finished()) channel.latch(write.id);
  }
  loaded = LoadedSlot(setting_, write.tile, *write.slot);
  return true;
}

bool Controller::execute(const controller::FreeSlot& free) {
  warnOfReuse(free.tile, free.id, "freed");
  return true;
}

void Controller::warnOfReuse(TileId tile, int32_t slot, std::string_view deed) {
  for (Channel& channel : channelsOf(tile)) {
    const std::optional<size_t> user = channel.lastUserOf(slot);
    if (user < channel.confirmed()) continue;
    // That a task will run the wrong descriptor is worth saying even after a milder warning.
    const bool isLost = isForced_ && channel.awaitsSlot(slot);
    if (isLost && reported_.try_emplace({channel.id(), "lost"}).second)
      reported_.erase({channel.id(), "aie.descriptor-reuse"});
    report(channel,
           {"aie.descriptor-reuse",
            Severity::Warning,
            fmt::format("descriptor {} of tile {} is {} while task {} of {} {}", slot, toString(tile), deed,
                        *user + 1, channel.name(),
                        isLost ? "cannot have started, so that task will run the new one"
                               : "may still use it: no token that the sequence has taken shows its end"),
            {location(), noted(*channel.tasks()[*user].location, "that task is started here")}});
  }
}

bool Controller::execute(const controller::Push& push) {
  Channel& channel = channels_.at(push.channel);
  const size_t pushed = channel.tasks().size();
  const auto depth = static_cast<size_t>(setting_.spec.dma.queueDepth);
  // The running task has left the queue.
  const bool isFull = pushed - channel.finished() > depth;
  obstacle_ = &channel;
  if (isFull && !isForced_) {
    fullQueues_.try_emplace(channel.id(), pushed + 1);
    return false;
  }
  if (isFull) {
    report(channel,
           {.rule = "aie.queue-overflow",
            .message = fmt::format(
                "task {} of {} is lost: {} are queued behind task {}, which cannot end before the "
                "sequence goes on, and the queue holds {}",
                pushed + 1, channel.name(), pushed - channel.finished() - 1, channel.finished() + 1, depth),
            .locations = {location(), noted(*channel.tasks()[channel.finished()].location,
                                            "the running task is started here")}});
  } else if (const size_t oldest = channel.confirmed(); pushed - oldest >= depth) {
    report(channel,
           {"aie.queue-depth",
            Severity::Warning,
            fmt::format("{} tasks may be outstanding on {}, whose queue holds {}: a push that finds it full "
                        "is lost, so this works only if the channel drains fast enough",
                        pushed - oldest + 1, channel.name(), depth),
            {location(), noted(*channel.tasks()[oldest].location, "the oldest is started here")}});
  }
  channel.push(push, location());
  return true;
}

bool Controller::execute(const controller::Sync& sync) {
  Channel& channel = channels_.at(sync.channel);
  obstacle_ = &channel;
  return channel.takeToken();
}

bool Controller::execute(const controller::WriteMemory& write) {
  Region& region = setting_.tiles.of(write.tile);
  const ByteRange range = {write.address, write.address + std::ssize(write.words) * kWordBytes};
  if (range.begin < 0 || range.end > region.size) {
    throw Fault{{.rule = "out-of-bounds",
                 .message = fmt::format("the sequence writes bytes {} to {} of {}, which has {}", range.begin,
                                        range.end - 1, region.name, region.size),
                 .locations = {location()}}};
  }
  region.store(write.address, write.words, write.mask);
  if (setting_.tracer != nullptr)
    setting_.tracer->compute(region, range, {Tracer::Kind::Compute, this, &location(), time()});
  region.takePresets(range);
  const ByteRange before = region.signal ? region.signal->range : range;
  region.signal = {{std::min(before.begin, range.begin), std::max(before.end, range.end)}, clock};
  region.pokeWatchers(setting_.scheduler);
  return true;
}

bool Controller::execute(const controller::SetLock& set) {
  setting_.locks[set.lock].set(*this, set.value);
  return true;
}

bool Controller::execute(const controller::ResetChannel& reset) {
  channels_.at(reset.channel).reset();
  return true;
}

Unit::Activity Controller::activity(bool) const {
  using Action = decltype(controller::Instruction::action);
  static constexpr std::array<std::string_view, std::variant_size_v<Action>> kNames = {
      "write register", "write descriptor", "free descriptor", "start task",
      "take token",     "write memory",     "set lock",        "reset channel"};
  if (next_ == program_.size()) return {.isDone = true};
  return {kNames[program_[next_]->action.index()], &location()};
}

bool Controller::force() {
  if (std::holds_alternative<controller::Sync>(program_[next_]->action)) return false;
  isForced_ = true;
  setting_.scheduler.wake(*this, setting_.scheduler.now());
  return true;
}

std::optional<Wait> Controller::wait(const Outlook&) const {
  if (obstacle_ == nullptr || isForced_) return std::nullopt;
  const Channel& channel = *obstacle_;
  Wait wait = {"waits for a token from " + channel.name(), {location()}, {&channel}};
  if (!std::holds_alternative<controller::Sync>(program_[next_]->action) || channel.expectsToken())
    return wait;

  wait.helpers.clear();
  const std::vector<Channel::Task>& tasks = channel.tasks();
  const auto tokens = std::ranges::count(tasks, true, &Channel::Task::issuesToken);
  const auto ring =
      std::ranges::find(tasks.begin() + channel.finished(), tasks.end(), true, &Channel::Task::isRing);
  if (ring != tasks.end()) {
    wait.what += ", whose task never ends, as its descriptors form a ring";
  } else if (tasks.empty()) {
    wait.what += willStart(channel.id()) != nullptr ? ", whose first task is started only later"
                                                    : ", which is never given a task";
  } else if (tokens == 0) {
    wait.what += ", but no task that it was given asks for one (issue_token)";
  } else {
    wait.what +=
        fmt::format(", but its tasks ask for {} and earlier waits took as many", counted(tokens, "token"));
  }
  if (!tasks.empty())
    wait.locations.push_back(
        noted(*(ring != tasks.end() ? *ring : tasks.back()).location, "the task is started here"));
  return wait;
}

void Controller::checkTransfers() {
  for (auto& [id, channel] : channels_) {
    if (id.direction != Direction::S2MM || setting_.spec.kindOf(id.tile) != TileKind::Shim) continue;
    const size_t first = channel.confirmed();
    if (first == channel.tasks().size() || channel.tasks()[first].isRing) continue;
    const auto& tasks = channel.tasks();
    const bool hasToken =
        std::ranges::any_of(tasks.begin() + first, tasks.end(), &Channel::Task::issuesToken);
    report(
        channel,
        {.rule = "aie.unfinished-transfer",
         .message = fmt::format(
             "the sequence ends without waiting for task {} of {} on {}, so its results may not have "
             "reached the host: {}",
             first + 1, tasks.size(), channel.name(),
             hasToken ? "each wait takes one token, and so covers one task"
                      : "it needs a token (issue_token) and a wait"),
         .locations = {*tasks[first].location, noted(program_.back()->location, "the sequence ends here")}});
  }
}

void Controller::report(const Channel& channel, Finding finding) {
  if (reported_.try_emplace({channel.id(), finding.rule}, findings_.size()).second)
    findings_.push_back(std::move(finding));
}

std::vector<Finding> Controller::findings() const {
  std::vector<Finding> all = findings_;
  for (const auto& [id, task] : fullQueues_) {
    const auto warning = reported_.find({id, "aie.queue-depth"});
    if (warning != reported_.end())
      all[warning->second].message += fmt::format("; in the model, task {} finds it full", task);
  }
  return all;
}

void Controller::addLines(sim::LineWeights& weights) const {
  Cycle last = launchEnd();
  for (size_t i = launchAt_; i < ends_.size(); ++i)
    weights[{program_[i]->location.file, program_[i]->location.line}] +=
        ends_[i] - std::exchange(last, ends_[i]);
}

}  // namespace tilegauge::aie
