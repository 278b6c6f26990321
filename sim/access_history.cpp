#include "sim/access_history.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tilegauge::sim {
namespace {

Stamp alone(Stamp stamp) { return stamp.with(Reach::Agent, stamp.strongWithin()); }

/// One value that several lanes of a team stored counts as the whole team's.
bool isTeamsOwn(Stamp writer, const Viewpoint& view) {
  return writer.spread() != Reach::Agent && view.self.distanceTo(writer) <= Reach::Team;
}

/// An agent within the spread of several accesses may have made one, and is given the benefit of the doubt.
bool followsOneOf(Stamp several, const Viewpoint& view) {
  return several && (view.self.distanceTo(several) <= several.spread() || view.follows(alone(several)));
}

/// Cell `first + i` of the page is touched by the run's agent `i >> shift`.
struct RunCells {
  size_t first;
  uint32_t shift;
  uint32_t count;

  RunCells(const AccessHistory::Run& run, uint32_t cellShift)
      : first((run.offset % HistoryPage::kBytes) >> cellShift),
        shift(std::countr_zero(run.size) - cellShift),
        count(run.count << shift) {}

  /// Most often they are, which is quick to see.
  template <typename Cell>
  bool areNobodys(const Cell* plane) const {
    uint32_t any = 0;
    const auto* bytes = reinterpret_cast<const std::byte*>(plane + first);
    for (size_t at = 0; at < count * sizeof(Cell); at += sizeof any) {
      uint32_t word = 0;
      std::memcpy(&word, bytes + at, sizeof word);
      any |= word;
    }
    return any == 0;
  }

  template <typename StampOf>
  bool allPrecede(Viewpoint view, StampOf stampOf) const {
    const Stamp self = view.self;
    uint32_t open = 0;
    for (uint32_t i = 0; i < count; ++i) {
      view.self = self.plusAgents(i >> shift);
      const Stamp earlier = stampOf(first + i);
      open |= uint32_t{static_cast<bool>(earlier)} & uint32_t{!view.plainlyFollows(earlier)};
    }
    return open == 0;
  }
};

}  // namespace

AccessHistory::Page* AccessHistory::pageFor(const Run& run) {
  if (run.offset % Page::kBytes + run.size * run.count > Page::kBytes) return nullptr;
  return &pages_.open(run.offset, run.size, run.count);
}

bool AccessHistory::checkPlainReads(const Run& run, const Viewpoint& view) {
  const Page* page = pageFor(run);
  if (page == nullptr || page->isCrowded) return false;
  const Write* writes = page->writes.get();
  const RunCells cells = {run, page->shift};
  return writes == nullptr || (!writes[cells.first].stamp && cells.areNobodys(writes)) ||
         cells.allPrecede(view, [&](size_t cell) { return writes[cell].stamp; });
}

bool AccessHistory::notePlainReads(const Run& run, Stamp reader, uint32_t groupFloor) {
  if (!keepsReads_) return true;
  Page* page = pageFor(run);
  if (page == nullptr) return false;
  const RunCells cells = {run, page->shift};
  Stamp* reads = pages_.obtain(*page, page->reads) + cells.first;
  if (!reads[0] && cells.areNobodys(page->reads.get())) {
    for (uint32_t i = 0; i < cells.count; ++i) reads[i] = reader.plusAgents(i >> cells.shift);
    return true;
  }
  for (uint32_t i = 0; i < cells.count; ++i)
    reads[i] = reader.plusAgents(i >> cells.shift).standingAlsoFor(reads[i], groupFloor);
  return true;
}

bool AccessHistory::writePlainly(const Run& run, const Viewpoint& view, uint32_t site) {
  if (view.self.isStrong() || !checkPlainReads(run, view)) return false;
  Page& page = *pageFor(run);
  const RunCells cells = {run, page.shift};
  if (Stamp* reads = page.reads.get()) {
    if (!cells.allPrecede(view, [&](size_t cell) { return reads[cell]; })) return false;
    std::fill_n(reads + cells.first, cells.count, Stamp());
  }
  hasWrites_ = true;
  Write* writes = pages_.obtain(page, page.writes) + cells.first;
  const Stamp writer = view.self;
  for (uint32_t i = 0; i < cells.count; ++i) writes[i] = {writer.plusAgents(i >> cells.shift), site};
  return true;
}

void AccessHistory::forget(uint64_t offset, uint32_t size) {
  Page& page = pages_.open(offset, size);
  for (const size_t cell : page.cells(offset, size)) {
    if (page.reads) page.reads[cell] = {};
    if (page.writes) page.writes[cell] = {};
    keep(page, cell, {});
  }
}

void AccessHistory::clear() {
  pages_.clear();
  hasWrites_ = false;
}

void AccessHistory::drop() {
  pages_.drop();
  hasWrites_ = false;
  keepsReads_ = true;
}

bool AccessHistory::judgeRead(Page& page, size_t cell, const Viewpoint& view, ReadResult& result) {
  const Write last = page.writes[cell];
  Crowd crowd = crowdOf(page, cell);
  const Stamp writer = alone(last.stamp);
  if (view.observes && view.isAtomicWith(writer)) {
    crowd.observers = view.self.standingAlsoFor(crowd.observers, 0);
    keep(page, cell, crowd);
  }
  if (crowd.beneath.stamp && !followsOneOf(crowd.beneath.stamp, view)) {
    result.racing = crowd.beneath;
    return true;
  }
  if (writer.isStrong() && followsOneOf(crowd.observers, view)) return false;
  if (last.stamp.spread() != Reach::Agent) {
    // It is enough to follow one of the equal writes.
    if (view.self.distanceTo(writer) <= last.stamp.spread() || followsOneOf(crowd.rival.stamp, view))
      return false;
  } else if (!isTeamsOwn(crowd.rival.stamp, view) && view.conflictsWith(alone(crowd.rival.stamp))) {
    result.racing = crowd.rival;
    return true;
  }
  if (view.isAtomicWith(writer) || view.plainlyFollows(writer)) return false;
  (view.follows(writer) ? result.handedOver : result.racing) = last;
  return true;
}

bool AccessHistory::judgeWrite(Page& page, size_t cell, bool changes, const Viewpoint& view, uint32_t site,
                               WriteResult& result) {
  Write& last = page.writes[cell];
  const Crowd earlier = crowdOf(page, cell);
  const bool hasObserved = followsOneOf(earlier.observers, view);
  const auto isOpen = [&](Stamp write) {
    return write && !(hasObserved && write.isStrong()) && !isTeamsOwn(write, view) &&
           !view.follows(alone(write));
  };
  const auto races = [&](Stamp write) {
    return changes && isOpen(write) && !view.isAtomicWith(alone(write));
  };
  const Stamp before = last.stamp;
  const Reach distance = view.self.distanceTo(before);
  const bool repeats =
      !changes && before && !view.follows(before) && (isOpen(before) || before.spread() != Reach::Agent);
  if (repeats && distance <= Reach::Team) {
    last.stamp = before.with(std::max(before.spread(), Reach::Team), before.strongWithin());
    return false;
  }

  for (const Write& write : {earlier.beneath, earlier.rival, last}) {
    if (races(write.stamp)) result.racing = write;
  }
  Crowd crowd;
  for (const Write& write : {earlier.rival, last}) {
    const bool isFurthest =
        !crowd.rival.stamp || view.self.distanceTo(write.stamp) >= view.self.distanceTo(crowd.rival.stamp);
    if (isOpen(write.stamp) && !races(write.stamp) && isFurthest) crowd.rival = write;
  }
  if (view.self.isStrong()) crowd.beneath = before.isStrong() ? earlier.beneath : last;
  keep(page, cell, crowd);
  last = {repeats ? view.self.with(std::max(before.spread(), distance), view.self.strongWithin()) : view.self,
          site};
  return !repeats;
}

}  // namespace tilegauge::sim
