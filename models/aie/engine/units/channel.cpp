#include "models/aie/engine/units/channel.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/base/text.h"
#include "models/aie/engine/units/stream_waits.h"

namespace tilegauge::aie {
namespace {

/// What a descriptor counts for against the step limit.
constexpr uint64_t kDescriptorSteps = 32;

}  // namespace

Channel::Channel(Identity identity, const Setting& setting, ChannelId id, SlotTable& slots, Unit& controller)
    : Unit(std::move(identity)),
      Terminal(static_cast<Unit&>(*this)),
      setting_(setting),
      id_(id),
      isShim_(setting.spec.kindOf(id.tile) == TileKind::Shim),
      slots_(slots),
      controller_(controller),
      transfer_(setting, *this) {
  setting.scheduler.add(*this);
  const Port port = {id.tile, Bundle::Dma, id.index};
  if (id.direction == Direction::MM2S) {
    stream_ = &setting.network.from(port);
    stream_->sender = this;
  } else {
    sink_ = &setting.network.to(port);
    sink_->receiver = this;
  }
}

LoadedSlot* Channel::find(int64_t slot) {
  if (const auto own = latched_.find(slot); own != latched_.end()) return &own->second;
  return slot >= 0 && slot < std::ssize(slots_) && slots_[slot].slot != nullptr ? &slots_[slot] : nullptr;
}

void Channel::push(const controller::Push& push, const Location& location) {
  Task task = {push.slot, push.runs,          push.issuesToken, false,
               &location, controller_.time(), controller_.clock};
  for (std::optional<int64_t> id = push.slot; id && *id < std::ssize(slots_) && !task.isRing;) {
    task.isRing = lastUserOf(*id) == tasks_.size();
    lastUsers_[*id] = tasks_.size();
    const Slot* slot = slots_[*id].slot;
    if (slot == nullptr) break;
    for (const std::optional<LockUse>* use : {&slot->acquire, &slot->release}) {
      if (*use) setting_.locks[(*use)->lock].expect(*this, (*use)->action);
    }
    id = slot->fields.next;
  }
  tasks_.push_back(std::move(task));
  setting_.scheduler.poke(*this);
}

std::optional<size_t> Channel::lastUserOf(int32_t slot) const {
  const auto found = lastUsers_.find(slot);
  return found == lastUsers_.end() ? std::nullopt : std::optional(found->second);
}

void Channel::latch(int32_t slot) {
  if (started_ > finished_ && !tasks_[finished_].isRing && slots_[slot].slot != nullptr)
    latched_.try_emplace(slot, slots_[slot]);
}

void Channel::reset() {
  offer.reset();
  if (stream_ != nullptr) stream_->withdraw();
  charge(Reason::Idle, controller_.time());
  latched_.clear();
  state_ = State::BetweenTasks;
  started_ = finished_ = confirmed_ = tasks_.size();
}

void Channel::step() {
  while (state_ != State::Moving && !setting_.scheduler.sleepsUntil(*this, time())) {
    if (state_ == State::BetweenTasks && !startTask()) return;
    if (state_ == State::Loading) load();
    if (!lockAndOffer()) return;
  }
}

bool Channel::startTask() {
  if (started_ == tasks_.size()) return false;
  Task& task = tasks_[started_++];
  charge(Reason::Idle, task.time);
  clock |= std::exchange(task.clock, {});
  tick();
  if (isShim_ && stream_ != nullptr) {
    const DramSpec& dram = setting_.spec.dram;
    charge(Reason::Dram, time() + (std::exchange(isWarm_, true) ? dram.readCycles : dram.firstReadCycles));
  }
  slot_ = task.slot;
  runsLeft_ = task.runs;
  state_ = State::Loading;
  setting_.scheduler.poke(controller_);
  return true;
}

void Channel::load() {
  LoadedSlot* loaded = find(slot_);
  if (loaded == nullptr || !loaded->slot->fields.isValid) {
    throw Fault{{.rule = "aie.invalid-descriptor",
                 .message = fmt::format("the task on {} comes to descriptor {}, which {}", name(), slot_,
                                        loaded == nullptr ? "was never written" : "is not marked as valid"),
                 .locations = {*tasks_[finished_].location}}};
  }
  transfer_.start(*loaded);
  if (++loaded->iteration >= loaded->slot->fields.iterationWrap) loaded->iteration = 0;
  charge(Reason::Busy, time() + setting_.spec.dma.descriptorCycles);
  setting_.scheduler.spend(kDescriptorSteps);
  state_ = State::Locking;
}

bool Channel::lockAndOffer() {
  const Slot& slot = *transfer_.loaded().slot;
  if (const std::optional<LockUse>& use = slot.acquire) {
    if (!setting_.locks[use->lock].tryAcquire(*this, use->action, use->value)) return false;
    charge(Reason::Busy, time() + setting_.spec.lockCycles);
  }
  state_ = State::Moving;
  const bool hasHeader = stream_ != nullptr && slot.fields.packet;
  if (slot.fields.length == 0 && !hasHeader) {
    finish();
    return true;
  }
  offer = {slot.fields.length, time(), transfer_.loaded().dramCyclesPerWord,
           slot.fields.packet, true,   &slot.location};
  if (stream_ != nullptr) {
    stream_->resume(0);
  } else {
    sink_->drain();
  }
  return true;
}

void Channel::finish() {
  const Slot& slot = *transfer_.loaded().slot;
  const Task& task = tasks_[finished_];
  ++descriptorsRun_;
  hasRunARing_ |= task.isRing;
  if (const std::optional<LockUse>& use = slot.release) {
    charge(Reason::Busy, time() + setting_.spec.lockCycles);
    setting_.locks[use->lock].release(*this, use->value, use->location);
  }
  state_ = State::Loading;
  slot_ = slot.fields.next.value_or(task.slot);
  if (!slot.fields.next && --runsLeft_ <= 0) finishTask();
  setting_.scheduler.poke(*this);
}

void Channel::finishTask() {
  if (isShim_ && sink_ != nullptr) charge(Reason::Dram, time() + setting_.spec.dram.writeCycles);
  Task& task = tasks_[finished_];
  task.time = time();
  task.lastEvent = event();
  if (task.issuesToken) {
    task.clock = clock;
    // A stream holds next to nothing, so the end of a send also shows how far its receivers have come.
    if (stream_ != nullptr) {
      for (const Unit* receiver : stream_->receivers()) task.clock |= receiver->clock;
    }
    tokens_.push_back(finished_);
  }
  ++finished_;
  latched_.clear();
  state_ = State::BetweenTasks;
  setting_.scheduler.poke(controller_);
}

bool Channel::takeToken() {
  if (tokens_.empty()) return false;
  Task& task = tasks_[tokens_.front()];
  tokens_.pop_front();
  controller_.charge(Reason::Token, task.time);
  controller_.clock |= std::exchange(task.clock, {});
  return true;
}

bool Channel::expectsToken() const {
  const auto last = std::find_if(tasks_.begin() + finished_, tasks_.end(),
                                 [](const Task& task) { return task.isRing || task.issuesToken; });
  return !tokens_.empty() || (last != tasks_.end() && !last->isRing);
}

size_t Channel::confirmed() {
  while (confirmed_ < finished_ && tasks_[confirmed_].lastEvent <= controller_.clock[index()]) ++confirmed_;
  return confirmed_;
}

Unit::Activity Channel::activity(bool isBusy) const {
  if (state_ == State::BetweenTasks) {
    const bool isDone = finished_ == tasks_.size();
    return {.location = isDone ? nullptr : tasks_[finished_].location, .isDone = isDone};
  }
  if (state_ == State::Loading && !isBusy) return {.location = tasks_[finished_].location};
  const Slot& slot = *transfer_.loaded().slot;
  if (state_ == State::Locking && !isBusy && slot.acquire) return {.location = &slot.acquire->location};
  return {offer ? "transfer" : "descriptor", &slot.location};
}

Wait Channel::waitForTask(const Outlook& outlook) const {
  Wait wait;
  wait.add(outlook.willStart(id_));
  if (tasks_.empty()) {
    wait.what = wait.helpers.empty() ? "is never given a transfer" : "has been given no transfer yet";
  } else {
    wait.what =
        fmt::format("has finished its {}, {} in all, and is given {}", counted(tasks_.size(), "task"),
                    counted(wordsMoved, "word"), wait.helpers.empty() ? "no more" : "the next only later");
    wait.locations.push_back(*tasks_.back().location);
  }
  if (const auto named = setting_.design.channelNames.find(id_);
      named != setting_.design.channelNames.end()) {
    wait.locations.push_back(named->second.location);
    if (!tasks_.empty()) wait.locations.back().note = named->second.name + " is declared here";
  }
  if (const auto tile = setting_.design.tiles.find(id_.tile);
      wait.locations.empty() && tile != setting_.design.tiles.end())
    wait.locations.push_back(tile->second);
  return wait;
}

std::optional<Wait> Channel::wait(const Outlook& outlook) const {
  if (state_ == State::BetweenTasks && started_ == tasks_.size()) return waitForTask(outlook);
  if (state_ == State::BetweenTasks || state_ == State::Loading) return std::nullopt;
  const Slot& slot = *transfer_.loaded().slot;
  if (state_ == State::Locking) return setting_.locks[slot.acquire->lock].wait(*this, *slot.acquire, outlook);
  const int64_t done = slot.fields.length - offer->words;
  std::string progress = fmt::format("has {} {} of {}", stream_ != nullptr ? "sent" : "received", done,
                                     counted(slot.fields.length, "word"));
  if (wordsMoved > done) progress += fmt::format(" (after {} before)", wordsMoved - done);
  return stream_ != nullptr ? waitToSend(*stream_, progress) : waitToReceive(*sink_, progress);
}

}  // namespace tilegauge::aie
