#include "sim/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace tilegauge::sim {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
/// Less is better taken from small pages that were in use a moment ago: a virtual machine hands idle huge
/// ones back to its host.
constexpr size_t kLeastForHugePages = size_t{32} << 20;

/// A refusal only costs time.
void adviseHugePages(void* start, size_t size) {
  if (size >= kLeastForHugePages && std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

Pages zeroedPages(size_t size) {
  Pages pages(static_cast<std::byte*>(std::calloc(std::max<size_t>(size, 1), 1)));
  if (!pages) throw std::bad_alloc();
  adviseHugePages(pages.get(), size);
  return pages;
}

std::vector<std::byte> zeroedBytes(size_t size) {
  std::vector<std::byte> bytes;
  bytes.reserve(size);
  adviseHugePages(bytes.data(), size);
  bytes.resize(size);
  return bytes;
}

}  // namespace tilegauge::sim
