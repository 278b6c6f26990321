#include "models/aie/engine/memory/region.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tilegauge::aie {
namespace {

constexpr int64_t kBlockBytes = 64;

ByteRange blocksWithin(ByteRange bytes) {
  return {(bytes.begin + kBlockBytes - 1) / kBlockBytes, bytes.end / kBlockBytes};
}

}  // namespace

uint8_t combinedMarks(const uint8_t* marks, int64_t count) {
  // Nearly always there are none, and the library compares fastest.
  if (count == 0 || (marks[0] == 0 && std::memcmp(marks, marks + 1, count - 1) == 0)) return 0;
  uint8_t all = 0;
  for (int64_t i = 0; i < count; ++i) all |= marks[i];
  return all;
}

bool Region::isKnownClean(ByteRange range) const {
  const ByteRange blocks = blocksWithin(range);
  return !cleanBlocks.empty() && blocks.size() > 0 &&
         std::memchr(&cleanBlocks[blocks.begin], 0, blocks.size()) == nullptr &&
         combinedMarks(marks.data() + range.begin, blocks.begin * kBlockBytes - range.begin) == 0 &&
         combinedMarks(marks.data() + blocks.end * kBlockBytes, range.end % kBlockBytes) == 0;
}

uint8_t Region::marksOf(ByteRange range) {
  if (marks.empty() || isKnownClean(range)) return 0;
  const uint8_t found = combinedMarks(marks.data() + range.begin, range.size());
  if (const ByteRange blocks = blocksWithin(range); found == 0 && blocks.size() > 0) {
    cleanBlocks.resize(marks.size() / kBlockBytes + 1);
    std::fill_n(&cleanBlocks[blocks.begin], blocks.size(), 1);
  }
  return found;
}

void Region::mayBeMarked(ByteRange range) {
  if (!cleanBlocks.empty() && range.size() > 0)
    std::fill(&cleanBlocks[range.begin / kBlockBytes], &cleanBlocks[(range.end - 1) / kBlockBytes] + 1, 0);
}

std::string Region::describe(ByteRange range) const {
  const auto holder = std::ranges::find_if(placements, [&](const Placement& placement) {
    return placement.address <= range.begin && range.begin < placement.address + placement.bytes;
  });
  if (holder == placements.end())
    return fmt::format("bytes {} to {} of {}", range.begin, range.end - 1, name);
  const int64_t end = std::min(range.end - holder->address, holder->bytes);
  if (range.begin == holder->address && end == holder->bytes)
    return fmt::format("{} in {}", holder->name, name);
  return fmt::format("bytes {} to {} of {} in {}", range.begin - holder->address, end - 1, holder->name,
                     name);
}

void Region::store(int64_t address, std::span<const uint32_t> words, uint32_t mask) {
  if (bytes.empty()) return;
  for (const uint32_t bits : words) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[address], kWordBytes);
    word = (word & ~mask) | (bits & mask);
    std::memcpy(&bytes[address], &word, kWordBytes);
    if (history) std::memcpy(&history->shadow[address], &word, kWordBytes);
    for (int64_t byte = 0; byte < kWordBytes; ++byte, ++address) {
      const bool isReplaced = (mask >> 8 * byte & UINT8_MAX) == UINT8_MAX;
      if (isReplaced || marks[address] == core::kUnwritten) marks[address] = 0;
    }
  }
}

const Location* Region::takePresets(ByteRange range) {
  const Location* write = nullptr;
  std::erase_if(presets, [&](const Preset& preset) {
    if (preset.range.overlaps(range)) write = preset.write;
    return preset.range.overlaps(range);
  });
  return write;
}

void Region::forget(ByteRange range) {
  for (const ByteRange& buffer : kept) {
    const int64_t begin = std::max(range.begin, buffer.begin);
    const int64_t end = std::min(range.end, buffer.end);
    if (begin < end) std::fill(marks.begin() + begin, marks.begin() + end, core::kComputed);
  }
}

void Region::pokeWatchers(Scheduler& scheduler) {
  for (Unit* watcher : watchers) scheduler.poke(*watcher);
  watchers.clear();
}

}  // namespace tilegauge::aie
