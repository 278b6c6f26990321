#pragma once

#include <optional>
#include <set>
#include <vector>

#include "compiler-bridge/aie/objectfifo/fifo.h"

namespace tilegauge::compiler::objectfifo {

/// The objects on one tile, which one side fills and another drains.
struct Pool {
  /// A part of each object that has its own pair of locks: all of it, or a branch of a join or distribute.
  struct Slice {
    /// The fifo that its locks are named after.
    const Fifo* fifo = nullptr;
    int64_t offset = 0;
    int64_t length = 0;
    std::optional<size_t> freeLock;
    std::optional<size_t> fullLock;
  };

  const Fifo* owner = nullptr;
  aie::TileId tile;
  Contents object;
  int64_t depth = 0;
  /// How often each object is drained for each time that it is filled.
  int64_t repeats = 1;
  /// It starts with its owner's initial objects.
  bool startsFull = false;
  bool isSynchronized = true;
  std::vector<Slice> slices;
  /// On a shim, these are its objects.
  std::vector<ExternalBuffer> externalBuffers;
  /// Indices into `Design::buffers`.
  std::vector<size_t> buffers;
  /// Those that its buffers and locks are on.
  std::set<aie::TileId> tiles;
};

struct EndPlan {
  /// Empty for a core's stream port.
  std::optional<size_t> pool;
  /// Set for a branch of a join or distribute.
  std::optional<size_t> slice;
  const Link* link = nullptr;
};

struct FifoPlan {
  /// Both ends use one pool, and there is no DMA.
  bool isShared = false;
  std::vector<EndPlan> ends;
};

struct Plan {
  std::vector<Pool> pools;
  std::vector<FifoPlan> fifos;
};

/// Refuses features that do not go together, or with the fifo's tiles.
void checkFifo(const Fifo& fifo, const aie::Spec& spec);

/// Decides which pools there are. They have no buffers or locks yet.
Plan planPools(const std::vector<Fifo>& fifos, const std::vector<Link>& links, const aie::Spec& spec);

/// Gives each pool its buffers and locks.
void allocatePools(std::vector<Pool>& pools, const aie::Spec& spec, aie::Design& design);

}  // namespace tilegauge::compiler::objectfifo
