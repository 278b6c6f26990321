#pragma once

#include <algorithm>
#include <boost/range/irange.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/order.h"

namespace tilegauge::sim {

struct StampedWrite {
  Stamp stamp;
  /// The instruction, in the caller's own numbering.
  uint32_t site = 0;
};

/// One value for each cell of a page, or null while all would be nobody's.
template <typename Cell>
using HistoryPlane = std::unique_ptr<Cell[]>;  // NOLINT(modernize-avoid-c-arrays): the page knows the size

/// What AccessHistory knows of 4 KiB of an array, in cells as wide as its narrowest access.
struct HistoryPage {
  static constexpr uint32_t kBytes = 4096;

  boost::integer_range<size_t> cells(uint64_t offset, uint32_t size) const {
    const size_t first = (offset % kBytes) >> shift;
    return {first, first + (size >> shift)};
  }

  HistoryPlane<Stamp> reads;
  HistoryPlane<StampedWrite> writes;
  /// The parts of AccessHistory::Crowd.
  HistoryPlane<StampedWrite> rivals;
  HistoryPlane<StampedWrite> beneath;
  HistoryPlane<Stamp> observers;
  /// While it is set, it stands for all the planes.
  HistoryPlane<uint32_t> packed;
  /// Accesses since it was last unpacked.
  uint32_t uses = 0;
  uint8_t shift = 5;
  /// These hold while it is packed too.
  bool hasReads : 1 = false;
  bool hasWrites : 1 = false;
  bool isCrowded : 1 = false;
  bool wasPacked : 1 = false;
};

/// The pages of one array. Planes take up to twenty times the bytes that they describe, so once they outgrow
/// a budget the oldest are packed. A page that has come back must be used enough to pay for that again.
class HistoryPages {
 public:
  explicit HistoryPages(uint64_t bytes) : bytes_(bytes) {}

  /// Unpacked, with cells of at most `size` bytes. Its planes stay until another page is asked for.
  HistoryPage& open(uint64_t offset, uint32_t size, uint32_t uses = 1) {
    if (pages_.empty()) [[unlikely]] {
      create();
    }
    HistoryPage& page = pages_[offset / HistoryPage::kBytes];
    if (page.packed || size >> page.shift == 0) [[unlikely]] {
      prepare(page, size);
    }
    page.uses += uses;
    return page;
  }

  /// It may be packed. Null if no page has been opened.
  const HistoryPage* peek(uint64_t offset) const {
    return pages_.empty() ? nullptr : &pages_[offset / HistoryPage::kBytes];
  }
  StampedWrite lastWrite(uint64_t offset) const;

  /// One of the planes of an open page, which is made if it is absent.
  template <typename Cell>
  Cell* obtain(HistoryPage& page, HistoryPlane<Cell>& plane) {
    if (plane == nullptr) [[unlikely]] {
      add(page, plane);
    }
    return plane.get();
  }

  void clear();
  void drop();
  /// Of planes and of packed pages.
  uint64_t bytesInUse() const { return planeBytes_ + packedBytes_; }

 private:
  size_t cellCount(const HistoryPage& page) const {
    return ((std::min<uint64_t>(bytes_, HistoryPage::kBytes) - 1) >> page.shift) + 1;
  }
  template <typename Cell>
  void add(HistoryPage& page, HistoryPlane<Cell>& plane);
  void create();
  void prepare(HistoryPage& page, uint32_t size);
  void refine(HistoryPage& page, uint32_t size);
  void makeRoom(const HistoryPage& inUse);
  void pack(HistoryPage& page);
  void unpack(const uint32_t* code, HistoryPage& page) const;
  uint64_t bytesOfPlanes(const HistoryPage& page) const;

  uint64_t bytes_;
  std::vector<HistoryPage> pages_;
  /// From `oldest_` on: the pages that have planes, in the order in which to try packing them.
  std::vector<uint32_t> queue_;
  size_t oldest_ = 0;
  uint64_t planeBytes_ = 0;
  uint64_t packedBytes_ = 0;
  uint64_t unpackedBytes_ = 0;
};

}  // namespace tilegauge::sim
