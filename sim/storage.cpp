#include "sim/storage.h"

#include <bit>

namespace tilegauge::sim {
namespace {

constexpr uint64_t kAll = ~uint64_t{0};

size_t wordsFor(uint64_t bytes) { return (bytes + 63) / 64; }

/// The bits of `word` that lie in [begin, end).
uint64_t bitsIn(uint64_t word, uint64_t begin, uint64_t end) {
  const uint64_t from = word == begin / 64 ? kAll << (begin % 64) : kAll;
  return word == end / 64 ? from & ~(kAll << (end % 64)) : from;
}

}  // namespace

void Storage::allocate() {
  bytes_.resize(size_);
  if (recipe_ != nullptr && !recipe_->isUnwritten()) materialize(*recipe_, bytes_);
  if (!isAllDefined()) undefined_.assign(wordsFor(size_), kAll);
}

bool Storage::isDefined(uint64_t begin, uint64_t end) const {
  if (isAllDefined()) return true;
  for (uint64_t word = begin / 64; word < wordsFor(end); ++word) {
    if ((undefined_[word] & bitsIn(word, begin, end)) != 0) return false;
  }
  return true;
}

void Storage::define(uint64_t begin, uint64_t end) {
  if (isAllDefined()) return;
  for (uint64_t word = begin / 64; word < wordsFor(end); ++word) {
    const uint64_t bits = undefined_[word] & bitsIn(word, begin, end);
    undefinedCount_ -= std::popcount(bits);
    undefined_[word] ^= bits;
  }
}

void Storage::undefine(uint64_t offset, uint32_t bytes, uint32_t origin) {
  if (undefined_.empty()) undefined_.resize(wordsFor(size_));
  const uint64_t bits = uint64_t{bytes} << (offset % 64);
  undefinedCount_ += std::popcount(bits & ~undefined_[offset / 64]);
  undefined_[offset / 64] |= bits;
  if (origin == 0 && origins_.empty()) return;
  origins_.resize(size_);
  for (; bytes != 0; bytes &= bytes - 1) origins_[offset + std::countr_zero(bytes)] = origin;
}

void Storage::reset(uint64_t bytes) {
  size_ = bytes;
  undefinedCount_ = bytes;
  origins_.clear();
  // The next use allocates again, within the same capacity.
  bytes_.clear();
}

FinalBuffer Storage::release(const TensorType& type) && {
  data();
  FinalBuffer buffer;
  if (!isAllDefined()) {
    const size_t width = bytesOf(type.element);
    buffer.unwritten.resize(type.elements());
    for (size_t i = 0; i < buffer.unwritten.size(); ++i)
      buffer.unwritten[i] = undefinedBytes(i * width, width) != 0;
  }
  buffer.tensor = {type, std::move(bytes_)};
  return buffer;
}

}  // namespace tilegauge::sim
