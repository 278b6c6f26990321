#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "isa/base/buffer.h"
#include "sim/outcome.h"

namespace tilegauge::sim {

/// The bytes of one array, and for each a bit that says it holds no defined value.
/// Accesses are aligned to their size, at most 32 bytes; a mask has bit i for the access's byte i.
class Storage {
 public:
  /// Unwritten.
  explicit Storage(uint64_t bytes) : size_(bytes), undefinedCount_(bytes) {}
  /// Takes its contents from `buffer`, which must outlive it, when they are first needed.
  explicit Storage(const Buffer& buffer)
      : size_(buffer.type.bytes()), undefinedCount_(buffer.isUnwritten() ? size_ : 0), recipe_(&buffer) {}

  uint64_t size() const { return size_; }

  /// Call it before asking about undefined bytes.
  std::byte* data() {
    if (bytes_.empty()) allocate();
    return bytes_.data();
  }

  bool isAllDefined() const { return undefinedCount_ == 0; }
  bool isDefined(uint64_t begin, uint64_t end) const;

  uint32_t undefinedBytes(uint64_t offset, uint32_t size) const {
    return isAllDefined() ? 0 : (undefined_[offset / 64] >> (offset % 64)) & ((uint64_t{1} << size) - 1);
  }

  void defineBytes(uint64_t offset, uint32_t size) {
    const uint64_t bits = uint64_t{undefinedBytes(offset, size)} << (offset % 64);
    if (bits == 0) return;
    undefinedCount_ -= std::popcount(bits);
    undefined_[offset / 64] ^= bits;
  }
  /// Hints to the host that the byte will be used.
  void warm(uint64_t offset) const {
    __builtin_prefetch(bytes_.data() + offset);
    if (!isAllDefined()) __builtin_prefetch(undefined_.data() + offset / 64);
  }

  /// Any range.
  void define(uint64_t begin, uint64_t end);
  /// `origin` says, in the caller's numbering, where the undefined value came from.
  void undefine(uint64_t offset, uint32_t bytes, uint32_t origin);
  /// 0 for a byte that nothing has written.
  uint32_t originOf(uint64_t offset) const { return origins_.empty() ? 0 : origins_[offset]; }

  /// Starts again, unwritten.
  void reset(uint64_t bytes);
  FinalBuffer release(const TensorType& type) &&;

 private:
  void allocate();

  uint64_t size_;
  uint64_t undefinedCount_;
  const Buffer* recipe_ = nullptr;
  std::vector<std::byte> bytes_;
  std::vector<uint64_t> undefined_;
  std::vector<uint32_t> origins_;
};

}  // namespace tilegauge::sim
