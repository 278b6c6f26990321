#pragma once

#include <cstdint>
#include <vector>

#include "sim/access_history.h"

namespace tilegauge::sim {

/// Writes that may race with a read that came before them.
///
/// Such a read is a fault only if its value is used, and that is in the past when the write shows the race.
/// So a first run collects these writes, and an identical second run holds each read against the next of
/// them.
class ContestedWrites {
 public:
  static constexpr size_t kMostWords = 4'000'000;

  /// `address` is unique across arrays, and `sequence` grows from one access to the next.
  void add(uint64_t address, uint32_t size, uint64_t sequence, const Viewpoint& view, uint32_t site);
  /// Ends the first run.
  void seal();

  bool isSealed() const { return isSealed_; }
  bool isEmpty() const { return words_.empty(); }
  bool overflowed() const { return overflowed_; }

  bool touches(uint64_t begin, uint64_t end) const;
  /// The later write that a read races with, or nobody's.
  AccessHistory::Write racingWith(uint64_t address, uint32_t size, uint64_t sequence, Stamp reader) const;

 private:
  struct Word {
    uint64_t index = 0;
    uint64_t sequence = 0;
    uint32_t bytes = 0;
    uint32_t site = 0;
    Stamp writer;
    uint32_t groupFloor = 0;
    uint32_t teamFloor = 0;
    Clock clock;
  };

  std::vector<Word>::const_iterator firstAt(uint64_t index, uint64_t sequence) const;

  std::vector<Word> words_;
  bool isSealed_ = false;
  bool overflowed_ = false;
};

}  // namespace tilegauge::sim
