#include "models/aie/engine/memory/host_transfers.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace tilegauge::aie {

void forEachHostTransfer(const Configuration& configuration,
                         const std::function<void(const HostTransfer&)>& visit) {
  std::map<std::pair<TileId, int64_t>, const Slot*> slots;
  for (const auto& [tile, ofTile] : configuration.slots) {
    for (const auto& [id, slot] : ofTile) slots[{tile, id}] = &slot;
  }
  std::vector<int64_t> chain;
  for (const auto* list : {&configuration.startup, &configuration.instructions}) {
    for (const controller::Instruction& instruction : *list) {
      if (const auto* write = std::get_if<controller::WriteSlot>(&instruction.action))
        slots[{write->tile, write->id}] = write->slot.get();
      const auto* push = std::get_if<controller::Push>(&instruction.action);
      if (push == nullptr) continue;
      chain.assign(1, push->slot);
      while (true) {
        const auto found = slots.find({push->channel.tile, chain.back()});
        if (found == slots.end() || !found->second->hostBuffer) break;
        const std::optional<int64_t> next = found->second->fields.next;
        const bool closesRing = next && std::ranges::count(chain, *next) != 0;
        visit({*push, *found->second, closesRing});
        if (!next || closesRing) break;
        chain.push_back(*next);
      }
    }
  }
}

double hostWordsOf(const Configuration& configuration) {
  double words = 0;
  bool isEndless = false;
  forEachHostTransfer(configuration, [&](const HostTransfer& transfer) {
    words += static_cast<double>(transfer.slot.fields.length) * static_cast<double>(transfer.push.runs);
    isEndless |= transfer.closesRing;
  });
  return isEndless ? 0 : words;
}

}  // namespace tilegauge::aie
