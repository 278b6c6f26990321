#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/core/memory.h"
#include "models/aie/engine/fabric/unit.h"
#include "models/aie/spec/memory_map.h"
#include "sim/interval_log.h"

namespace tilegauge::aie {

/// A mark's bit for a byte of a host buffer that nothing wrote. Unlike a tile's, it does not read as zero.
inline constexpr uint8_t kFromHost = 4;

struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
};

/// The memory of one tile, or one host buffer.
struct Region {
  /// What the search for races keeps.
  struct History {
    sim::IntervalLog log;
    /// The bytes as of the last write that was logged.
    std::vector<std::byte> shadow;
  };
  /// From the first byte that the sequence wrote to the last. Who reads there comes after its last write.
  struct Signal {
    ByteRange range;
    sim::VectorClock clock;
  };

  /// Bytes that hold already what the sequence is about to write there.
  struct Preset {
    ByteRange range;
    const Location* write = nullptr;
  };

  /// "tile (0, 2)", "'x'".
  std::string name;
  bool isHost = false;
  /// `bytes` goes on to the end of the last word.
  int64_t size = 0;
  std::vector<Placement> placements;

  /// Empty without values, unless some are kept.
  std::vector<std::byte> bytes;
  /// As `core::Memory` has them. Empty if all bytes are defined.
  std::vector<uint8_t> marks;
  /// For each block of `marks`, whether it is known to have none.
  std::vector<uint8_t> cleanBlocks;
  /// Without values: the buffers whose contents decide what a core does.
  std::vector<ByteRange> kept;

  /// Empty where no race is possible, or none is looked for.
  std::optional<History> history;
  /// Whether the sequence writes here at any time.
  bool isSignalled = false;
  std::optional<Signal> signal;
  std::vector<Preset> presets;
  /// Cores that poll it.
  std::vector<Unit*> watchers;

  /// All marks of the range together. Where it finds none, it need not look again before `mayBeMarked`.
  uint8_t marksOf(ByteRange range);
  /// Only from what `marksOf` has found.
  bool isKnownClean(ByteRange range) const;
  /// Follows each write that can leave a mark, in a run with values.
  void mayBeMarked(ByteRange range);
  /// "bytes 0 to 63 of @in[1]".
  std::string describe(ByteRange range) const;
  /// A write by the sequence, of the bits in `mask` of each word. No check sees it.
  void store(int64_t address, std::span<const uint32_t> words, uint32_t mask);
  /// Drops the presets that the range overlaps, and returns the write of one.
  const Location* takePresets(ByteRange range);
  /// For a write without values.
  void forget(ByteRange range);
  void pokeWatchers(Scheduler& scheduler);
};

uint8_t combinedMarks(const uint8_t* marks, int64_t count);

}  // namespace tilegauge::aie
