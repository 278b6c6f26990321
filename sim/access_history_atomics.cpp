// The quick ways for atomics. They leave the history just as the general ones would.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "sim/access_history.h"

namespace tilegauge::sim {
namespace {

/// Whether the cell has no reads, and no plain write that the group's last barrier has not settled.
bool hasOnlyAtomicsLeft(const HistoryPage& page, size_t cell, const Viewpoint& view) {
  if ((page.reads && page.reads[cell]) || (page.observers && page.observers[cell])) return false;
  const Stamp plain = page.beneath ? page.beneath[cell].stamp : Stamp();
  return !plain || (plain.isWithin(Reach::Group, view.self) && plain.time() < view.groupFloor);
}

/// Whether the last atomic takes the place of its rival, for every agent of the view's team. Nothing unless
/// one of them is as far away as any can be, and so is not followed.
[[gnu::always_inline]] inline std::optional<bool> isFurthest(Stamp last, Stamp rival, const Viewpoint& view) {
  const Stamp self = view.self;
  if (!rival.isOfKind(self)) return std::nullopt;
  const auto isBeyond = [&](Reach unit, Stamp write) { return uint32_t{!write.isWithin(unit, self)}; };
  if ((isBeyond(Reach::Group, last) | isBeyond(Reach::Group, rival)) != 0) {
    if (self.strongWithin() != Reach::All) return std::nullopt;
    return isBeyond(Reach::Group, last) != 0;
  }
  const bool areOpen = std::min(last.time(), rival.time()) >= view.groupFloor;
  if (!areOpen || (isBeyond(Reach::Team, last) | isBeyond(Reach::Team, rival)) == 0) return std::nullopt;
  return isBeyond(Reach::Team, last) != 0;
}

}  // namespace

uint32_t AccessHistory::joinAtomics(const Atomics& atomics, const Viewpoint& view, uint32_t site) {
  Viewpoint own = view;
  Atomics left = atomics;
  for (; left.agents != 0; left.agents &= left.agents - 1) {
    left.agents = joinPeers(left, view, site);
    if (left.agents == 0) break;
    const uint32_t agent = std::countr_zero(left.agents);
    own.self = view.self.plusAgents(agent);
    if (!join(atomics.offset + atomics.deltas[agent], atomics.size, (atomics.altering >> agent & 1) != 0, own,
              site))
      break;
  }
  return left.agents;
}

/// The commonest cases: in one page, each alters what nobody wrote, or what atomics of its own scope left.
uint32_t AccessHistory::joinPeers(const Atomics& atomics, const Viewpoint& view, uint32_t site) {
  uint32_t agents = atomics.agents;
  const uint64_t first = atomics.offset + atomics.deltas[std::countr_zero(agents)];
  Page& page = pages_.open(first, atomics.size, std::popcount(agents));
  if (!page.writes || atomics.size >> page.shift != 1 || view.clocks[0] != nullptr ||
      view.clocks[1] != nullptr)
    return agents;
  const uint64_t base = atomics.offset - first / Page::kBytes * Page::kBytes;
  const int32_t* deltas = atomics.deltas;
  const uint32_t shift = page.shift;
  const uint32_t altering = atomics.altering;
  Write* writes = page.writes.get();
  Write* rivals = page.rivals.get();
  const bool hasOthers = page.reads || page.observers || page.beneath;
  const bool hasObserved = view.observes && page.isCrowded;
  const Viewpoint leader = view;
  for (; agents != 0; agents &= agents - 1) {
    const uint32_t agent = std::countr_zero(agents);
    const uint64_t at = base + deltas[agent];
    if (at >= Page::kBytes || (altering >> agent & 1) == 0) break;
    const size_t cell = at >> shift;
    if (hasOthers && !hasOnlyAtomicsLeft(page, cell, leader)) break;
    const Stamp last = writes[cell].stamp;
    if (last) {
      const Stamp rival = rivals != nullptr ? rivals[cell].stamp : Stamp();
      if (!last.isOfKind(leader.self)) break;
      if (hasObserved) {
        if (rival || !leader.isAtomicWith(last)) break;
      } else {
        const std::optional<bool> isLastFurthest = isFurthest(last, rival, leader);
        if (!isLastFurthest) break;
        // Through a pointer, so that the host has nothing to guess.
        const std::array<const Write*, 2> kept = {&rivals[cell], &writes[cell]};
        rivals[cell] = *kept[*isLastFurthest ? 1 : 0];
      }
    }
    writes[cell] = {leader.self.plusAgents(agent), site};
  }
  return agents;
}

bool AccessHistory::join(uint64_t offset, uint32_t size, bool alters, const Viewpoint& view, uint32_t site) {
  Page& page = pages_.open(offset, size);
  if (size >> page.shift != 1) return false;
  const size_t cell = page.cells(offset, size).front();
  const Write last = page.writes ? page.writes[cell] : Write{};
  const auto [rival, beneath, observers] = crowdOf(page, cell);
  const auto isPeer = [&](Stamp write) { return write.spread() == Reach::Agent && view.isAtomicWith(write); };
  const bool isFirst = !isPeer(last.stamp);
  if (isFirst && last.stamp && (last.stamp.isStrong() || !view.plainlyFollows(last.stamp))) return false;
  if ((rival.stamp && !isPeer(rival.stamp)) || (beneath.stamp && !view.follows(beneath.stamp))) return false;
  const bool hasObserved = view.observes && !isFirst && (page.isCrowded || !view.plainlyFollows(last.stamp));
  if (!alters) {
    if (hasObserved) keep(page, cell, {rival, beneath, view.self.standingAlsoFor(observers, 0)});
    noteRead(offset, size, view.self, view.groupFloor);
    return true;
  }
  if ((page.reads && view.conflictsWith(page.reads[cell])) || (observers && !hasObserved)) return false;

  Write furthest;
  if (!hasObserved) {
    if (rival.stamp && !view.follows(rival.stamp)) furthest = rival;
    const bool isFurther =
        !furthest.stamp || view.self.distanceTo(last.stamp) >= view.self.distanceTo(furthest.stamp);
    if (!isFirst && isFurther && !view.follows(last.stamp)) furthest = last;
  }
  keep(page, cell, {furthest, isFirst ? last : beneath});
  page.isCrowded = page.isCrowded || hasObserved;
  pages_.obtain(page, page.writes)[cell] = {view.self, site};
  hasWrites_ = true;
  return true;
}

}  // namespace tilegauge::sim
