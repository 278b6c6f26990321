#include "sim/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace tilegauge::sim {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargestSmallPage = size_t{64} << 10;
constexpr size_t kLeastToPopulate = size_t{256} << 10;
/// Less is better taken from small pages that were in use a moment ago: a virtual machine hands idle huge
/// ones back to its host.
constexpr size_t kLeastForHugePages = size_t{32} << 20;

/// A refusal only costs time.
void adviseHugePages(void* start, size_t size) {
  if (size >= kLeastForHugePages && std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

/// All in one call is quicker than a fault for each page, which is what a refusal leaves.
void populate(void* start, size_t size, Crew& crew) {
  if (size < kLeastToPopulate || std::align(kLargestSmallPage, 1, start, size) == nullptr) return;
  const size_t pieces = (size + kHugePage - 1) / kHugePage;
  crew.share(pieces, pieces, [&](size_t piece, uint32_t) {
    const size_t first = piece * kHugePage;
    madvise(static_cast<std::byte*>(start) + first, std::min(kHugePage, size - first), MADV_POPULATE_WRITE);
    return true;
  });
}

}  // namespace

Pages zeroedPages(size_t size) {
  Pages pages(static_cast<std::byte*>(std::calloc(std::max<size_t>(size, 1), 1)));
  if (!pages) throw std::bad_alloc();
  adviseHugePages(pages.get(), size);
  return pages;
}

std::vector<std::byte> zeroedBytes(size_t size) {
  Crew alone(1);
  return zeroedBytes(size, alone);
}

std::vector<std::byte> zeroedBytes(size_t size, Crew& crew) {
  std::vector<std::byte> bytes;
  bytes.reserve(size);
  adviseHugePages(bytes.data(), size);
  populate(bytes.data(), size, crew);
  bytes.resize(size);
  return bytes;
}

}  // namespace tilegauge::sim
