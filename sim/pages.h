#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "sim/crew.h"

// Bytes that start as zero. Very many come in huge pages, which are far quicker to touch for the first time.
namespace tilegauge::sim {

struct FreeBytes {
  void operator()(std::byte* bytes) const { std::free(bytes); }
};
using Pages = std::unique_ptr<std::byte, FreeBytes>;

/// Fresh ones are cleared only when first touched, and by the thread that does it. Throws std::bad_alloc.
Pages zeroedPages(size_t size);

/// The crew shares the work of fetching fresh pages.
std::vector<std::byte> zeroedBytes(size_t size, Crew& crew);
std::vector<std::byte> zeroedBytes(size_t size);

}  // namespace tilegauge::sim
