#include "sim/access_history.h"

#include <bit>
#include <utility>

namespace tilegauge::sim {
namespace {

Stamp alone(Stamp stamp) { return stamp.with(Reach::Agent, stamp.strongWithin()); }

/// One value that several lanes of a team stored counts as the whole team's.
bool isTeamsOwn(Stamp writer, const Viewpoint& view) {
  return writer.spread() != Reach::Agent && view.self.distanceTo(writer) <= Reach::Team;
}

template <typename Cell>
void split(std::vector<Cell>& cells, size_t count, uint32_t shift) {
  if (cells.empty()) return;
  std::vector<Cell> finer(count);
  for (size_t i = 0; i < count; ++i) finer[i] = cells[i >> shift];
  cells = std::move(finer);
}

}  // namespace

AccessHistory::Write AccessHistory::lastWrite(uint64_t offset) const {
  if (pages_.empty()) return {};
  const Page& page = pages_[offset / kPageBytes];
  return page.writes.empty() ? Write{} : page.writes[(offset % kPageBytes) >> page.shift];
}

void AccessHistory::clear() {
  for (Page& page : pages_) {
    page.reads.clear();
    page.writes.clear();
    page.rivals.clear();
  }
}

void AccessHistory::refine(Page& page, uint32_t size) const {
  const uint32_t by = page.shift - std::countr_zero(size);
  page.shift -= by;
  split(page.reads, cellCount(page), by);
  split(page.writes, cellCount(page), by);
  split(page.rivals, cellCount(page), by);
}

bool AccessHistory::judgeRead(const Page& page, size_t cell, const Viewpoint& view, ReadResult& result) {
  const Write last = page.writes[cell];
  const Write rival = page.rivals.empty() ? Write{} : page.rivals[cell];
  const Stamp writer = alone(last.stamp);
  if (last.stamp.spread() != Reach::Agent) {
    // It is enough to follow one of the equal writes, and a reader within their spread may have made one.
    const bool followsRival = rival.stamp && view.follows(alone(rival.stamp));
    if (view.self.distanceTo(writer) <= last.stamp.spread() || followsRival) return false;
  } else if (!isTeamsOwn(rival.stamp, view) && view.conflictsWith(alone(rival.stamp))) {
    result.racing = rival;
    return true;
  }
  if (view.isAtomicWith(writer) || view.plainlyFollows(writer)) return false;
  (view.follows(writer) ? result.handedOver : result.racing) = last;
  return true;
}

bool AccessHistory::judgeWrite(Page& page, size_t cell, bool changes, const Viewpoint& view, uint32_t site,
                               WriteResult& result) const {
  Write& last = page.writes[cell];
  const auto isOpen = [&](Stamp earlier) {
    return earlier && !isTeamsOwn(earlier, view) && !view.follows(alone(earlier));
  };
  Write rival = !page.rivals.empty() && isOpen(page.rivals[cell].stamp) ? page.rivals[cell] : Write{};
  const Stamp before = last.stamp;
  const Reach distance = view.self.distanceTo(before);
  const bool repeats =
      !changes && before && !view.follows(before) && (isOpen(before) || before.spread() != Reach::Agent);

  if (repeats && distance <= Reach::Team) {
    last.stamp = before.with(std::max(before.spread(), Reach::Team), before.strongWithin());
    return false;
  }
  if (changes && rival.stamp && !view.isAtomicWith(alone(rival.stamp)))
    result.racing = std::exchange(rival, {});
  if (changes && isOpen(before) && !view.isAtomicWith(alone(before))) {
    result.racing = last;
  } else if (isOpen(before) && (!rival.stamp || distance >= view.self.distanceTo(rival.stamp))) {
    rival = last;
  }
  if (rival.stamp && page.rivals.empty()) page.rivals.resize(cellCount(page));
  if (!page.rivals.empty()) page.rivals[cell] = rival;
  last = {repeats ? view.self.with(std::max(before.spread(), distance), view.self.strongWithin()) : view.self,
          site};
  return !repeats;
}

}  // namespace tilegauge::sim
