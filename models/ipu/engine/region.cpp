#include "models/ipu/engine/region.h"

#include <algorithm>
#include <cstring>

namespace tilegauge::ipu {
namespace {

/// A length of 0 stands for the block's own.
template <int64_t kLength>
void copyRuns(std::byte* target, Block to, const std::byte* source, Block from) {
  for (int64_t row = 0; row < to.rows; ++row) {
    std::memmove(target + to.first + row * to.stride, source + from.first + row * from.stride,
                 kLength == 0 ? to.length : kLength);
  }
}

void copyBlock(void* target, const Block& to, const void* source, const Block& from) {
  const auto copy = to.length == 1   ? copyRuns<1>
                    : to.length == 2 ? copyRuns<2>
                    : to.length == 4 ? copyRuns<4>
                                     : copyRuns<0>;
  copy(static_cast<std::byte*>(target), to, static_cast<const std::byte*>(source), from);
}

/// The library compares fastest.
bool isZero(const uint8_t* marks, uint64_t count) {
  return count == 0 || (marks[0] == 0 && std::memcmp(marks, marks + 1, count - 1) == 0);
}

}  // namespace

std::optional<uint64_t> Region::firstMarked(uint64_t begin, uint64_t end, uint8_t ignored) const {
  const auto counts = [&](uint8_t mark) { return mark != 0 && mark != ignored; };
  if (marks_.empty()) return counts(uniform_) && begin < end ? std::optional(begin) : std::nullopt;
  if (isZero(marks_.data() + begin, end - begin)) return std::nullopt;
  const uint64_t found = std::find_if(marks_.begin() + begin, marks_.begin() + end, counts) - marks_.begin();
  return found < end ? std::optional(found) : std::nullopt;
}

uint8_t* Region::marks() {
  if (marks_.empty()) marks_.assign(bytes.size(), uniform_);
  return marks_.data();
}

void Region::markAll(uint8_t mark) {
  uniform_ = mark;
  marks_ = std::vector<uint8_t>();
}

void Region::mark(const Block& block, uint8_t mark) {
  if (marks_.empty() && uniform_ == mark) return;
  if (block.length == std::ssize(bytes)) return markAll(mark);
  uint8_t* first = marks() + block.first;
  for (int64_t row = 0; row < block.rows; ++row) std::memset(first + row * block.stride, mark, block.length);
}

void Region::settle() {
  if (!marks_.empty() && isZero(marks_.data(), marks_.size())) markAll(0);
}

bool Region::hasMarksIn(const Block& block) const {
  for (int64_t row = 0; row < block.rows; ++row) {
    if (!isZero(marks_.data() + block.first + row * block.stride, block.length)) return true;
  }
  return false;
}

void Region::copyBytes(const Block& to, const Region& source, const Block& from) const {
  copyBlock(bytes.data(), to, source.bytes.data(), from);
}

void Region::copyMarks(const Block& to, const Region& source, const Block& from) {
  if (source.marks_.empty()) return mark(to, source.uniform_);
  if (!isDefined() || source.hasMarksIn(from)) copyBlock(marks(), to, source.marks_.data(), from);
}

}  // namespace tilegauge::ipu
