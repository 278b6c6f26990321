#pragma once

#include <array>
#include <cstdint>

#include "models/gpu/engine/execution/addressing.h"

// Races and unwritten memory, for accesses that are in bounds.
namespace tilegauge::gpu {

/// What was wrong with the values that an access read. Only the entries of `lanes` are set.
struct DoubtfulReads {
  struct Read {
    uint32_t bytes;
    uint32_t origin;
  };

  ptx::LaneMask lanes = 0;
  std::array<Read, ptx::kWarpSize> reads;

  void add(uint32_t lane, uint32_t bytes, uint32_t origin) {
    lanes |= ptx::laneBit(lane);
    reads[lane] = {bytes, origin};
  }

  /// Marks the step's results, in all its active lanes, as defined or not.
  void applyTo(const Issue& issue) const;
};

/// Judges the reads of some of the target's lanes. It does not enter them in the history.
void checkReads(const Issue& issue, const Target& target, ptx::LaneMask lanes, DoubtfulReads& doubtful);
void checkDefined(const Issue& issue, uint32_t lane, const sim::Storage& storage, uint64_t offset,
                  const Place& place, DoubtfulReads& doubtful);
void noteReads(const Issue& issue, const Target& target, ptx::LaneMask lanes);

/// For each lane, the bytes that its write altered.
using ChangedBytes = std::array<uint32_t, ptx::kWarpSize>;

/// Judges the writes, and enters them in the history.
void checkWrites(const Issue& issue, const Target& target, ptx::LaneMask lanes, const ChangedBytes& changed);

/// Enters in the history those lanes of an atomic that only join other atomics, up to the first that may have
/// something to tell. Returns the lanes that are left.
ptx::LaneMask joinAtomics(const Issue& issue, const Target& target, ptx::LaneMask lanes,
                          ptx::LaneMask altering);

/// One write, aligned to its size. Bit i of `changed` says that it altered byte i.
struct WrittenBytes {
  uint64_t offset = 0;
  uint32_t size = 0;
  uint32_t changed = 0;
};

/// Enters in the history the deferred reads that a write to [begin, end) of a shared array must meet.
void exposeReads(Region& region, uint64_t begin, uint64_t end);
/// Holds one write against the ordinary accesses before it, and enters it in the history.
void judgeWrite(const Issue& issue, uint32_t lane, Region& region, const WrittenBytes& write,
                const sim::Viewpoint& view);

/// Follows the undefined bytes of one lane's stored values into memory that is otherwise defined.
/// In global memory they are a result, and so a finding.
void storeUndefined(const Issue& issue, uint32_t lane, sim::Storage& storage, uint64_t offset, bool isGlobal);

}  // namespace tilegauge::gpu
