#include "sim/contested_writes.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tilegauge::sim {
namespace {

constexpr uint32_t kWordBytes = 4;

uint32_t bytesInWord(uint64_t address, uint32_t size) {
  return ((1U << std::min(size, kWordBytes)) - 1) << (address % kWordBytes);
}

}  // namespace

void ContestedWrites::add(uint64_t address, uint32_t size, uint64_t sequence, const Viewpoint& view,
                          uint32_t site) {
  if (isSealed_) return;
  if (words_.size() >= kMostWords) {
    overflowed_ = true;
    return;
  }
  Clock clock;
  for (const Clock* part : view.clocks) {
    if (part != nullptr) clock |= *part;
  }
  for (uint64_t at = address; at < address + size; at += kWordBytes) {
    words_.push_back({at / kWordBytes, sequence, bytesInWord(at, size), site, view.self, view.groupFloor,
                      view.teamFloor, clock});
  }
}

void ContestedWrites::seal() {
  std::ranges::sort(words_, {}, [](const Word& word) {
    return std::tuple(word.index, word.sequence, word.bytes, word.writer.agent());
  });
  isSealed_ = true;
}

std::vector<ContestedWrites::Word>::const_iterator ContestedWrites::firstAt(uint64_t index,
                                                                            uint64_t sequence) const {
  return std::ranges::lower_bound(words_, std::pair(index, sequence), {},
                                  [](const Word& word) { return std::pair(word.index, word.sequence); });
}

bool ContestedWrites::touches(uint64_t begin, uint64_t end) const {
  if (!isSealed_) return false;
  const auto first = firstAt(begin / kWordBytes, 0);
  return first != words_.end() && first->index * kWordBytes < end;
}

AccessHistory::Write ContestedWrites::racingWith(uint64_t address, uint32_t size, uint64_t sequence,
                                                 Stamp reader) const {
  for (uint64_t at = address; at < address + size; at += kWordBytes) {
    uint32_t bytesLeft = bytesInWord(at, size);
    auto word = firstAt(at / kWordBytes, sequence + 1);
    for (; word != words_.end() && word->index == at / kWordBytes && bytesLeft != 0; ++word) {
      if ((word->bytes & bytesLeft) == 0) continue;
      bytesLeft &= ~word->bytes;
      const Viewpoint view = {word->writer, word->groupFloor, word->teamFloor, {&word->clock}};
      if (view.conflictsWith(reader)) return {word->writer, word->site};
    }
  }
  return {};
}

}  // namespace tilegauge::sim
