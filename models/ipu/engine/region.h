#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isa/core/memory.h"

namespace tilegauge::ipu {

/// The mark of a byte of a host buffer that nothing wrote. A mere copy of it is no fault.
inline constexpr uint8_t kUnwrittenOnHost = core::kUnwritten | 4;

/// `rows` runs of `length` bytes.
struct Block {
  int64_t first = 0;
  int64_t length = 0;
  int64_t rows = 1;
  int64_t stride = 0;
};

/// What one tile has of a variable, or a host buffer. Its bytes have marks as in `core::Memory`, which take
/// no room while they are all the same.
class Region {
 public:
  Region(std::span<std::byte> storage, uint8_t mark) : bytes(storage), uniform_(mark) {}

  bool isDefined() const { return marks_.empty() && uniform_ == 0; }
  uint8_t markAt(uint64_t byte) const { return marks_.empty() ? uniform_ : marks_[byte]; }
  /// The first byte from `begin` up to `end` with a mark other than `ignored`.
  std::optional<uint64_t> firstMarked(uint64_t begin, uint64_t end, uint8_t ignored = 0) const;

  /// One for each byte, until `markAll` or `settle`.
  uint8_t* marks();
  void markAll(uint8_t mark);
  void mark(const Block& block, uint8_t mark);
  /// Gives up the room for the marks if no byte has one.
  void settle();

  /// The blocks have one shape. Threads may copy different bytes at once, but not marks.
  void copyBytes(const Block& to, const Region& source, const Block& from) const;
  void copyMarks(const Block& to, const Region& source, const Block& from);

  std::span<std::byte> bytes;

 private:
  bool hasMarksIn(const Block& block) const;

  uint8_t uniform_;
  std::vector<uint8_t> marks_;
};

}  // namespace tilegauge::ipu
