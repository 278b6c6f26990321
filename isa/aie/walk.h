#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "isa/aie/buffer_descriptor.h"

namespace tilegauge::aie {

/// The words from `begin` up to `end`.
struct WordRange {
  int64_t begin = 0;
  int64_t end = 0;
};

/// One run of a descriptor whose fields are within their limits, as contiguous runs of words and of padding.
/// Words count from the descriptor's `address`. It is cheap to copy, and can stop after any word.
class Walk {
 public:
  Walk() = default;
  /// `iteration` is the descriptor's counter, which is below its `iterationWrap`.
  explicit Walk(const BufferDescriptor& fields, int64_t iteration = 0);

  /// Words of the stream that are still to come, padding included.
  int64_t remaining() const { return remaining_; }

  /// Takes the next `words`, which are at most `remaining()`: `data(first, count)` for each run in memory,
  /// and `padding(count)` for each run of the pad value.
  template <typename Data, typename Padding>
  void advance(int64_t words, const Data& data, const Padding& padding) {
    remaining_ -= words;
    Level& row = levels_[0];
    while (words > 0) {
      int64_t count = std::min(words, row.extent - row.index);
      if (!isPadded_) {
        data(rowStart_ + row.index, count);
      } else if (isPaddingRow() || row.index >= row.dataEnd) {
        padding(count);
      } else if (row.index < row.dataBegin) {
        count = std::min(count, row.dataBegin - row.index);
        padding(count);
      } else {
        count = std::min(count, row.dataEnd - row.index);
        data(rowStart_ + row.index, count);
      }
      words -= count;
      row.index += count;
      if (row.index == row.extent) nextRow();
    }
  }

  /// The same, but `data(first, count, rows, step)` takes many runs of one length at once where it can.
  template <typename Data, typename Padding>
  void advanceByRows(int64_t words, const Data& data, const Padding& padding) {
    const auto one = [&](int64_t first, int64_t count) { data(first, count, 1, 0); };
    if (isPadded_ || rank_ == 1) return advance(words, one, padding);
    const Level& row = levels_[0];
    Level& column = levels_[1];
    const int64_t head = row.index == 0 ? 0 : std::min(words, row.extent - row.index);
    advance(head, one, padding);
    words -= head;
    for (int64_t left = words / row.extent; left > 0;) {
      const int64_t rows = std::min(left, column.extent - column.index);
      data(rowStart_, row.extent, rows, column.step);
      left -= rows;
      remaining_ -= rows * row.extent;
      column.index += rows - 1;
      rowStart_ += (rows - 1) * column.step;
      nextRow();
    }
    advance(words % row.extent, one, padding);
  }

  /// The least range that holds every word of the whole run. Empty if it is all padding.
  WordRange span() const;
  /// The length of the whole run's contiguous pieces, of which the last may be shorter.
  int64_t contiguousWords() const { return std::min(length_, levels_[0].dataEnd - levels_[0].dataBegin); }
  /// The greatest common divisor of the distances between those pieces. 0 if there is only one.
  int64_t spacingWords() const;
  bool isPadded() const { return isPadded_; }

 private:
  /// A dimension with its padding. Level 0 has step 1, and the last one never ends.
  struct Level {
    int64_t extent = 1;
    int64_t step = 1;
    int64_t dataBegin = 0;
    int64_t dataEnd = 1;
    int64_t index = 0;
  };

  void nextRow() {
    levels_[0].index = 0;
    for (size_t d = 1; d < rank_; ++d) {
      Level& level = levels_[d];
      rowStart_ += level.step;
      if (++level.index < level.extent) return;
      rowStart_ -= level.extent * level.step;
      level.index = 0;
    }
  }
  bool isPaddingRow() const;

  std::array<Level, 5> levels_;
  size_t rank_ = 1;
  /// The first word that is not padding.
  int64_t first_ = 0;
  /// Where index 0 of level 0 would lie, were it not padding.
  int64_t rowStart_ = 0;
  int64_t length_ = 0;
  int64_t remaining_ = 0;
  bool isPadded_ = false;
};

}  // namespace tilegauge::aie
