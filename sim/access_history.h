#pragma once

#include <cstdint>

#include "sim/access_history_pages.h"
#include "sim/order.h"
#include "sim/warm.h"

namespace tilegauge::sim {

/// The last write, and a summary of the reads since, for each cell of one array. Accesses are aligned to
/// their size, a power of two up to 32. Pages appear when touched, with cells as wide as their narrowest
/// access.
class AccessHistory {
 public:
  using Write = StampedWrite;

  struct ReadResult {
    /// A write that the read races with.
    Write racing;
    /// A write that only a clock puts before the read.
    Write handedOver;
  };

  struct WriteResult {
    /// A write of another value that this one races with.
    Write racing;
    /// Some earlier read may race with it. The summary cannot say which: see ContestedWrites.
    bool contestsReads = false;
  };

  explicit AccessHistory(uint64_t bytes) : pages_(bytes) {}

  /// Reads matter only to later writes, so from now on it keeps none. That lasts until `drop`.
  void expectNoWrites() { keepsReads_ = false; }
  /// Whether it has been written nevertheless, so that `contestsReads` may have missed some.
  bool wasWrittenUnexpectedly() const { return !keepsReads_ && hasWrites(); }
  bool keepsReads() const { return keepsReads_; }
  bool hasWrites() const { return hasWrites_; }

  /// Looks for a racing write. Returns false, quickly, if there is nothing to tell.
  bool checkRead(uint64_t offset, uint32_t size, const Viewpoint& view, ReadResult& result) {
    if (!hasWrites_) return false;
    Page& page = pages_.open(offset, size);
    if (!page.writes) return false;
    bool tells = false;
    for (const size_t cell : page.cells(offset, size)) {
      const Stamp writer = page.writes[cell].stamp;
      if (writer && (page.isCrowded || !view.plainlyFollows(writer)))
        tells |= judgeRead(page, cell, view, result);
    }
    return tells;
  }

  /// `groupFloor` is that of the reader's group.
  void noteRead(uint64_t offset, uint32_t size, Stamp reader, uint32_t groupFloor) {
    if (!keepsReads_) return;
    Page& page = pages_.open(offset, size);
    Stamp* reads = pages_.obtain(page, page.reads);
    for (const size_t cell : page.cells(offset, size))
      reads[cell] = reader.standingAlsoFor(reads[cell], groupFloor);
  }

  /// Bit i of `changed` says whether the write alters byte i.
  void write(uint64_t offset, uint32_t size, uint32_t changed, const Viewpoint& view, uint32_t site,
             WriteResult& result) {
    hasWrites_ = true;
    Page& page = pages_.open(offset, size);
    Write* writes = pages_.obtain(page, page.writes);
    for (const size_t cell : page.cells(offset, size)) {
      const Stamp writer = writes[cell].stamp;
      if (!page.isCrowded && (!writer || (!view.self.isStrong() && view.plainlyFollows(writer)))) {
        writes[cell] = {view.self, site};
      } else {
        const uint64_t cellBytes = ((uint64_t{1} << (1U << page.shift)) - 1) << ((cell << page.shift) % size);
        if (!judgeWrite(page, cell, (changed & cellBytes) != 0, view, site, result)) continue;
      }
      if (!page.reads || !page.reads[cell]) continue;
      const bool contests = view.conflictsWith(page.reads[cell]);
      result.contestsReads |= contests;
      // A later atomic need not follow this one, so it must still meet the reads.
      if (contests || !view.self.isStrong()) page.reads[cell] = {};
    }
  }

  /// Atomics by some agents of a team, which are bits of a mask. Agent i's is at `offset + deltas[i]`.
  struct Atomics {
    uint64_t offset = 0;
    const int32_t* deltas = nullptr;
    uint32_t size = 0;
    uint32_t agents = 0;
    /// These alter all their bytes, and the others none.
    uint32_t altering = 0;
  };

  /// Does for each in turn what `checkRead` does and then `write`, or `noteRead` if it alters nothing, as
  /// long as they meet only other atomics and accesses that they follow. Returns the agents that are left.
  /// The view is agent 0's.
  uint32_t joinAtomics(const Atomics& atomics, const Viewpoint& view, uint32_t site);

  /// Accesses by `count` successive agents, each right after the one before.
  struct Run {
    uint64_t offset = 0;
    uint32_t size = 0;
    uint32_t count = 0;
  };

  /// These do for a whole run what the three above do for one access, if all of it is plainly in order.
  /// If they return false they have done nothing. The stamp is the first agent's.
  bool checkPlainReads(const Run& run, const Viewpoint& view);
  bool notePlainReads(const Run& run, Stamp reader, uint32_t groupFloor);
  bool writePlainly(const Run& run, const Viewpoint& view, uint32_t site);

  /// Hints to the host that the cells of these bytes will be used.
  void warm(uint64_t offset, uint32_t bytes) const {
    const Page* page = pages_.peek(offset);
    if (page == nullptr) return;
    const size_t cell = (offset % Page::kBytes) >> page->shift;
    const size_t cells = ((bytes - 1) >> page->shift) + 1;
    if (page->reads) sim::warm(&page->reads[cell], cells * sizeof(Stamp));
    if (page->writes) sim::warm(&page->writes[cell], cells * sizeof(Write));
    if (page->rivals) sim::warm(&page->rivals[cell], cells * sizeof(Write));
  }

  Write lastWrite(uint64_t offset) const { return pages_.lastWrite(offset); }

  /// These two look only at the offset's page, and so are quick.
  bool mayHaveWrites(uint64_t offset) const { return hasWrites_ && pages_.peek(offset)->hasWrites; }
  bool isUntouched(uint64_t offset) const {
    const Page* page = pages_.peek(offset);
    return page == nullptr || (!page->hasWrites && !page->hasReads);
  }

  /// The first of the last writes of these bytes whose stamp `matches`, or nobody's.
  template <typename Matches>
  Write findWrite(uint64_t offset, uint32_t size, Matches matches) {
    if (!mayHaveWrites(offset)) return {};
    const Page& page = pages_.open(offset, size);
    for (const size_t cell : page.cells(offset, size)) {
      if (page.writes[cell].stamp && matches(page.writes[cell].stamp)) return page.writes[cell];
    }
    return {};
  }

  /// Forgets the accesses of these bytes.
  void forget(uint64_t offset, uint32_t size);

  /// Forgets all accesses, and keeps the width of each page's cells.
  void clear();
  /// Forgets all, and frees the memory.
  void drop();
  uint64_t bytesInUse() const { return pages_.bytesInUse(); }

 private:
  using Page = HistoryPage;

  /// What the last write does not stand for, because later accesses need not follow it to be legal.
  struct Crowd {
    /// The most distant earlier write that is neither before the last nor in conflict with it: both are
    /// atomic, or they wrote one value.
    Write rival;
    /// The plain write beneath a run of atomic ones.
    Write beneath;
    /// Those who have read the last write atomically, which puts the atomic writes so far before them.
    Stamp observers;
  };

  static Crowd crowdOf(const Page& page, size_t cell) {
    return {page.rivals ? page.rivals[cell] : Write{}, page.beneath ? page.beneath[cell] : Write{},
            page.observers ? page.observers[cell] : Stamp()};
  }

  void keep(Page& page, size_t cell, const Crowd& crowd) {
    if (crowd.rival.stamp || crowd.beneath.stamp || crowd.observers) page.isCrowded = true;
    if (crowd.rival.stamp || page.rivals) pages_.obtain(page, page.rivals)[cell] = crowd.rival;
    if (crowd.beneath.stamp || page.beneath) pages_.obtain(page, page.beneath)[cell] = crowd.beneath;
    if (crowd.observers || page.observers) pages_.obtain(page, page.observers)[cell] = crowd.observers;
  }

  /// Null if the run leaves the page.
  Page* pageFor(const Run& run);
  bool join(uint64_t offset, uint32_t size, bool alters, const Viewpoint& view, uint32_t site);
  uint32_t joinPeers(const Atomics& atomics, const Viewpoint& view, uint32_t site);
  bool judgeRead(Page& page, size_t cell, const Viewpoint& view, ReadResult& result);
  /// Returns false for a write that only repeats a concurrent one.
  bool judgeWrite(Page& page, size_t cell, bool changes, const Viewpoint& view, uint32_t site,
                  WriteResult& result);

  HistoryPages pages_;
  bool keepsReads_ = true;
  bool hasWrites_ = false;
};

}  // namespace tilegauge::sim
