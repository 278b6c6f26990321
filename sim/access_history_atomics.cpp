// The quick ways for atomics. They leave the history just as the general ones would.
#include <algorithm>
#include <array>
#include <bit>

#include "sim/access_history.h"

namespace tilegauge::sim {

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

/// The commonest case, with no branch that the host cannot foresee: in one page, each
/// alters what nobody wrote, or an atomic of its own scope.
uint32_t AccessHistory::joinPeers(const Atomics& atomics, const Viewpoint& view, uint32_t site) {
  uint32_t agents = atomics.agents;
  const uint64_t first = atomics.offset + atomics.deltas[std::countr_zero(agents)];
  Page& page = pages_.open(first, atomics.size, std::popcount(agents));
  const bool isPlain = page.writes && atomics.size >> page.shift == 1;
  if (!isPlain || view.clocks[0] != nullptr || view.clocks[1] != nullptr) return agents;
  const uint64_t base = atomics.offset - first / Page::kBytes * Page::kBytes;
  const int32_t* deltas = atomics.deltas;
  const uint32_t shift = page.shift;
  const uint32_t altering = atomics.altering;
  Write* writes = page.writes.get();
  Write* rivals = page.rivals.get();
  const Write* beneath = page.beneath.get();
  const Stamp* reads = page.reads.get();
  const Stamp* observers = page.observers.get();
  const Stamp leader = view.self;
  const bool isCrowded = page.isCrowded;
  const bool observes = view.observes;
  // By distance: what is earlier than this is followed.
  const std::array<uint32_t, 4> floors = {Stamp::kLatestTime + 1, std::max(view.teamFloor, view.groupFloor),
                                          view.groupFloor, 0};
  for (; agents != 0; agents &= agents - 1) {
    const uint32_t agent = std::countr_zero(agents);
    const uint64_t at = base + deltas[agent];
    if (at >= Page::kBytes || (altering >> agent & 1) == 0) break;
    const size_t cell = at >> shift;
    const Stamp self = leader.plusAgents(agent);
    const auto isOpen = [&](Stamp earlier, Reach reach) {
      return earlier.time() >= floors[static_cast<size_t>(reach)];
    };
    const Write last = writes[cell];
    const Write rival = rivals != nullptr ? rivals[cell] : Write{};
    const Stamp under = beneath != nullptr ? beneath[cell].stamp : Stamp();
    const Reach toLast = self.distanceTo(last.stamp);
    const Reach toRival = self.distanceTo(rival.stamp);
    const auto isPeer = [&](Stamp write, Reach distance) {
      return uint32_t{write.isOfKind(self)} & uint32_t{distance <= self.strongWithin()};
    };
    if ((reads != nullptr && reads[cell]) || (observers != nullptr && observers[cell])) break;
    if (!last.stamp) {
      writes[cell] = {self, site};
      continue;
    }
    if (!isCrowded || (rivals == nullptr && !observes)) break;
    if ((isPeer(last.stamp, toLast) & (uint32_t{!rival.stamp} | isPeer(rival.stamp, toRival))) == 0) break;
    if (under && isOpen(under, std::max(under.spread(), self.distanceTo(under)))) break;

    const uint32_t hasRival =
        uint32_t{static_cast<bool>(rival.stamp)} & uint32_t{isOpen(rival.stamp, toRival)};
    const uint32_t takesLast =
        uint32_t{isOpen(last.stamp, toLast)} & ((hasRival ^ 1) | uint32_t{toLast >= toRival});
    const std::array<Write, 4> choices = {Write{}, rival, last, last};
    if (rivals != nullptr) rivals[cell] = choices[observes ? 0 : hasRival + 2 * takesLast];
    writes[cell] = {self, site};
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
