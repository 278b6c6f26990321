#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "isa/core/interpreter.h"

namespace tilegauge::core {

/// Gathers the exact bytes that are touched between two requests.
///
/// An access writes its site's tag on the bytes in a map of the memory, and widens the site's hull. The runs
/// of that tag within the hull are the touches, so that their number does not depend on the order of the
/// accesses.
class TouchLog {
 public:
  static constexpr uint64_t kClosed = ~uint64_t{0};

  /// What one access of the program has touched.
  struct Trail {
    /// The memory that it is open on.
    uint64_t memory = kClosed;
    uint8_t* tags = nullptr;
    uint64_t begin = 0;
    uint64_t end = 0;
    uint8_t tag = 1;
    bool isWrite = false;
    uint32_t location = 0;

    void widen(uint64_t from, uint64_t to) {
      if (from < begin) [[unlikely]]
        begin = from;
      end = std::max(end, to);
    }
    void touch(uint64_t at, uint64_t bytes) {
      widen(at, at + bytes);
      std::memset(tags + at, tag, bytes);
    }
  };

  /// Only the touches of the first `shared` memories are listed.
  TouchLog(size_t memories, size_t shared) : maps_(memories), shared_(shared) {}

  void open(Trail& trail, uint64_t memory, uint64_t size);
  /// For a long run, which need not go through the map.
  void touchWhole(const Trail& trail, uint64_t memory, uint64_t begin, uint64_t end);
  /// Closes all trails.
  std::span<const SitedTouch> collect();
  void clear();

  /// Since `clear`, each once.
  std::span<const uint32_t> writtenMemories() const { return written_; }

 private:
  void noteWrite(const Trail& trail, uint64_t memory);
  void close(Trail& trail);

  /// For reads, and for writes.
  std::vector<std::array<std::vector<uint8_t>, 2>> maps_;
  size_t shared_;
  std::vector<Trail*> open_;
  std::vector<SitedTouch> touches_;
  std::vector<uint32_t> written_;
};

}  // namespace tilegauge::core
