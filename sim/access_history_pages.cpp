#include "sim/access_history_pages.h"

#include <bit>
#include <span>

#include "sim/access_history_packing.h"

namespace tilegauge::sim {
namespace {

/// The budget for planes is between these, or three times a small array, and a part of the array more.
constexpr uint64_t kLeastBudget = 4 << 20;
constexpr uint64_t kMostBudget = 64 << 20;
constexpr uint64_t kArrayParts = 4;
constexpr uint64_t kSmallArrayBytes = 256 << 10;
/// Pages that one call of `makeRoom` looks at.
constexpr int kMostTries = 4;

/// The code of a page starts with its length, and a bit for each plane that it has.
constexpr size_t kHeaderWords = 2;

template <typename Page, typename Visit>
void forEachPlane(Page& page, Visit visit) {
  visit(page.reads);
  visit(page.writes);
  visit(page.rivals);
  visit(page.beneath);
  visit(page.observers);
}

template <typename Cell>
HistoryPlane<Cell> makePlane(size_t cells) {
  return std::make_unique<Cell[]>(cells);  // NOLINT(modernize-avoid-c-arrays)
}

/// Pages that had to come back show that more are in use, and raise it.
uint64_t budgetOf(uint64_t bytes, uint64_t unpackedBytes) {
  if (bytes <= kSmallArrayBytes) return ~uint64_t{0};
  return std::min({kLeastBudget + unpackedBytes, 3 * bytes, kMostBudget}) + bytes / kArrayParts;
}

}  // namespace

void HistoryPages::create() { pages_.resize((bytes_ + HistoryPage::kBytes - 1) / HistoryPage::kBytes); }

uint64_t HistoryPages::bytesOfPlanes(const HistoryPage& page) const {
  uint64_t bytes = 0;
  forEachPlane(page, [&](const auto& plane) { bytes += plane ? sizeof plane[0] : 0; });
  return bytes * cellCount(page);
}

template <typename Cell>
void HistoryPages::add(HistoryPage& page, HistoryPlane<Cell>& plane) {
  makeRoom(page);
  if (bytesOfPlanes(page) == 0) queue_.push_back(&page - pages_.data());
  plane = makePlane<Cell>(cellCount(page));
  planeBytes_ += cellCount(page) * sizeof(Cell);
  page.hasReads = page.reads != nullptr;
  page.hasWrites = page.writes != nullptr;
}

template void HistoryPages::add(HistoryPage&, HistoryPlane<Stamp>&);
template void HistoryPages::add(HistoryPage&, HistoryPlane<StampedWrite>&);

void HistoryPages::prepare(HistoryPage& page, uint32_t size) {
  if (const HistoryPlane<uint32_t> code = std::move(page.packed)) {
    makeRoom(page);
    unpack(code.get(), page);
    packedBytes_ -= code[0] * sizeof(uint32_t);
    planeBytes_ += bytesOfPlanes(page);
    queue_.push_back(&page - pages_.data());
    unpackedBytes_ += 2 * bytesOfPlanes(page);
    page.uses = 0;
  }
  if (size >> page.shift == 0) refine(page, size);
}

void HistoryPages::refine(HistoryPage& page, uint32_t size) {
  planeBytes_ -= bytesOfPlanes(page);
  const uint32_t by = page.shift - std::countr_zero(size);
  page.shift -= by;
  const size_t count = cellCount(page);
  forEachPlane(page, [&]<typename Cell>(HistoryPlane<Cell>& plane) {
    if (!plane) return;
    HistoryPlane<Cell> finer = makePlane<Cell>(count);
    for (size_t i = 0; i < count; ++i) finer[i] = plane[i >> by];
    plane = std::move(finer);
  });
  planeBytes_ += bytesOfPlanes(page);
}

void HistoryPages::makeRoom(const HistoryPage& inUse) {
  for (int tries = 0; tries < kMostTries && planeBytes_ > budgetOf(bytes_, unpackedBytes_); ++tries) {
    const uint32_t index = queue_[oldest_++];
    HistoryPage& page = pages_[index];
    if (&page == &inUse || (page.wasPacked && page.uses < cellCount(page) / 2)) {
      queue_.push_back(index);
    } else {
      pack(page);
    }
  }
  if (2 * oldest_ <= queue_.size()) return;
  queue_.erase(queue_.begin(), queue_.begin() + oldest_);
  oldest_ = 0;
}

void HistoryPages::pack(HistoryPage& page) {
  thread_local std::vector<uint32_t> code;
  code.assign(kHeaderWords, 0);
  planeBytes_ -= bytesOfPlanes(page);
  uint32_t bit = 1;
  forEachPlane(page, [&]<typename Cell>(HistoryPlane<Cell>& plane) {
    if (plane) {
      code[1] |= bit;
      packRecords(std::as_bytes(std::span(plane.get(), cellCount(page))), sizeof(Cell), code);
    }
    plane.reset();
    bit <<= 1;
  });
  code[0] = code.size();
  page.packed = makePlane<uint32_t>(code.size());
  std::ranges::copy(code, page.packed.get());
  packedBytes_ += code.size() * sizeof(uint32_t);
  page.wasPacked = true;
}

void HistoryPages::unpack(const uint32_t* code, HistoryPage& page) const {
  uint32_t present = code[1];
  code += kHeaderWords;
  forEachPlane(page, [&]<typename Cell>(HistoryPlane<Cell>& plane) {
    if ((present & 1) != 0) {
      plane = makePlane<Cell>(cellCount(page));
      code =
          unpackRecords(code, sizeof(Cell), std::as_writable_bytes(std::span(plane.get(), cellCount(page))));
    }
    present >>= 1;
  });
}

StampedWrite HistoryPages::lastWrite(uint64_t offset) const {
  const HistoryPage* page = peek(offset);
  if (page == nullptr || !page->hasWrites) return {};
  const size_t cell = (offset % HistoryPage::kBytes) >> page->shift;
  if (!page->packed) return page->writes[cell];
  HistoryPage copy = {.shift = page->shift};
  unpack(page->packed.get(), copy);
  return copy.writes[cell];
}

void HistoryPages::clear() {
  for (HistoryPage& page : pages_) page = {.shift = page.shift};
  queue_.clear();
  oldest_ = planeBytes_ = packedBytes_ = 0;
}

void HistoryPages::drop() { *this = HistoryPages(bytes_); }

}  // namespace tilegauge::sim
