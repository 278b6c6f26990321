#include "models/aie/spec/configure/controller.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "isa/aie/limits.h"

namespace tilegauge::aie {

ControllerCode::ControllerCode(Draft& draft) : draft_(draft), costs_(draft.spec.controller) {
  for (const auto& [tile, slots] : draft.result.slots) {
    for (const auto& [id, slot] : slots) shadows_[{tile, id}].slot = slot;
  }
}

void ControllerCode::emit(Action action) {
  draft_.result.instructions.push_back({std::move(action), std::exchange(cycles_, 0), *location_});
}

void ControllerCode::spendOnBlock(size_t words) {
  cycles_ += costs_.writeCycles + std::llround(costs_.blockWordCycles * (std::max<size_t>(words, 1) - 1));
}

void ControllerCode::writeSlot(TileId tile, int32_t id, Slot slot) {
  // mlir-aie writes the block, and then its address apart.
  const TileKind kind = draft_.spec.kindOf(tile);
  spendOnBlock(descriptorWordsOf(kind));
  cycles_ += kind == TileKind::Shim ? costs_.patchCycles : costs_.maskWriteCycles;
  Shadow& shadow = shadows_[{tile, id}];
  shadow.slot = slot;
  shadow.words.reset();
  shadow.violation.reset();
  emit(controller::WriteSlot{tile, id, std::make_shared<const Slot>(std::move(slot))});
}

void ControllerCode::freeSlot(TileId tile, int32_t id) { emit(controller::FreeSlot{tile, id}); }

void ControllerCode::run(const sequence::Sync& sync) {
  if (!draft_.hasChannel(sync.channel, *location_)) return;
  cycles_ += costs_.syncCycles;
  if (expectsToken(sync.channel)) --tokens_[sync.channel];
  emit(draft_.traceChannels.contains(sync.channel) ? Action{} : controller::Sync{sync.channel});
}

void ControllerCode::run(const sequence::PushQueue& push) {
  // A token needs the controller's id in the channel's control register.
  cycles_ += costs_.writeCycles + (push.issuesToken ? costs_.maskWriteCycles : 0);
  checkRuns(draft_, push.runs, *location_);
  enqueue(push.channel, {push.descriptor, push.runs, push.issuesToken});
}

void ControllerCode::enqueue(const ChannelId& channel, const QueueEntry& entry) {
  if (!draft_.hasChannel(channel, *location_)) return;
  checkChain(channel, entry.descriptor);
  if (entry.issuesToken) ++tokens_[channel];
  emit(
      draft_.traceChannels.contains(channel)
          ? Action{}
          : controller::Push{channel, static_cast<int32_t>(entry.descriptor), entry.runs, entry.issuesToken});
}

void ControllerCode::checkChain(const ChannelId& channel, int64_t start) {
  const SlotRange range = slotsOf(draft_.spec, channel);
  std::optional<int64_t> id = start;
  for (int32_t left = range.end - range.begin; id && left > 0; --left) {
    if (*id < range.begin || *id >= range.end) {
      mayUseSlot(draft_, channel, *id, {*location_});
      return;
    }
    const auto found = shadows_.find({channel.tile, *id});
    if (found == shadows_.end()) return;
    const Shadow& shadow = found->second;
    const Slot& slot = shadow.slot;
    if (shadow.words) {
      const auto violation =
          shadow.violation ? shadow.violation : checkFields(slot.fields, siteOf(draft_.spec, channel));
      if (violation) {
        draft_.report(
            violation->rule,
            fmt::format("descriptor {} of {}: {}", *id, draft_.nameOf(channel.tile), violation->message),
            {slot.location, noted(*location_, "pushed here")});
        return;
      }
      mayReach(draft_, channel, slot.memory, "the memory of its descriptor", *location_, slot.location);
      for (const auto* use : {&slot.acquire, &slot.release}) {
        if (!*use) continue;
        const Lock& lock = draft_.design.locks[(*use)->lock];
        mayReach(draft_, channel, lock.tile, lock.name, *location_, lock.location);
      }
    }
    id = slot.fields.next == start ? std::nullopt : slot.fields.next;
  }
}

void ControllerCode::run(const sequence::SetLock& set) {
  cycles_ += costs_.writeCycles;
  setLock(set.lock, set.value);
}

void ControllerCode::setLock(size_t lock, int64_t value) {
  if (value < 0 || value > kMaxLockValue) {
    draft_.report(kResourceRule,
                  fmt::format("{} is set to {} where a lock holds 0 to {}", draft_.design.locks[lock].name,
                              value, kMaxLockValue),
                  {*location_});
  }
  emit(controller::SetLock{lock, value});
}

}  // namespace tilegauge::aie
