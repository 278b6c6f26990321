#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "isa/ptx/syntax/type.h"
#include "models/gpu/engine/execution/access_shape.h"
#include "models/gpu/engine/execution/async/flight_log.h"
#include "models/gpu/engine/execution/read_times.h"
#include "models/gpu/engine/execution/sparse_contents.h"
#include "models/gpu/engine/execution/watched_element.h"
#include "sim/access_history.h"
#include "sim/storage.h"

namespace tilegauge::gpu {

class Block;
class Warp;

/// Reads of a shared array that wait to enter its history. Most are settled by the next barrier and never do.
struct DeferredReads {
  struct Read {
    const AccessShape* shape = nullptr;
    uint64_t offset = 0;
    /// Lane 0's.
    sim::Stamp stamp;
  };

  std::vector<Read> reads;
  /// The 64ths of the array that those reads touch, and that were written, since the block's last barrier.
  uint64_t readParts = 0;
  uint64_t writtenParts = 0;

  void clear() {
    reads.clear();
    readParts = 0;
    writtenParts = 0;
  }
};

/// One array that a kernel can address: a buffer, a variable, a parameter or a piece of the heap.
struct Region {
  Region(std::string name, ptx::Space space, uint64_t address, sim::Storage contents)
      : name(std::move(name)),
        space(space),
        address(address),
        storage(std::move(contents)),
        history(storage.size()) {}

  std::string name;
  ptx::Space space;
  /// Generic, and a multiple of 32, so that an offset is aligned whenever its address is.
  uint64_t address;
  /// Where the array itself starts in `storage`.
  uint32_t lead = 0;
  /// Where the caches see it.
  uint64_t physicalAddress = 0;
  /// For a buffer, so that findings can give an index.
  uint32_t elementBytes = 0;
  bool isTensorMap = false;
  /// Whether this launch has looked for it by address.
  bool isInUse = false;
  bool isHeap = false;
  bool isFreed = false;
  /// Of shared memory. Where other blocks can reach it, a barrier of its own block settles nothing.
  Block* owner = nullptr;
  bool hasPeers = false;
  /// Null unless one of its elements is watched.
  WatchedElement* watched = nullptr;
  sim::Storage storage;
  /// Where it is set, it has the contents in place of `storage`. Only loads and stores can use it.
  std::unique_ptr<SparseContents> sparse;
  sim::AccessHistory history;
  DeferredReads deferred;
  ReadTimes readTimes;
  /// Null until a copy or a `wgmma` has used it.
  std::unique_ptr<FlightLog> flights;
  /// What was released to the whole device, by the offset of the flag or lock that carries it.
  std::unordered_map<uint64_t, sim::Clock> released;
  /// Warps that spin on a sector, by its index.
  std::unordered_map<uint64_t, std::vector<Warp*>> sleepers;

  /// For an aligned access of at most 32 bytes.
  const std::byte* bytesAt(uint64_t offset) {
    return sparse ? sparse->at(offset, false) : storage.data() + offset;
  }
  void makeDense() {
    if (sparse) std::exchange(sparse, nullptr)->applyTo(storage.data());
  }

  bool isWritable() const { return space == ptx::Space::Global || space == ptx::Space::Shared; }
  bool holds(int64_t begin, int64_t end) const {
    return begin >= lead && static_cast<uint64_t>(end) <= storage.size() && !isFreed;
  }
};

}  // namespace tilegauge::gpu
