#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>

#include "models/gpu/engine/execution/async/warp_async.h"
#include "models/gpu/engine/execution/frame.h"
#include "models/gpu/engine/execution/ordering.h"
#include "models/gpu/engine/execution/spin.h"
#include "sim/warm.h"

namespace tilegauge::gpu {

class Block;
struct WatchedElement;

/// Lanes of a warp that are at one place, and move together.
struct Path {
  enum class State : uint8_t { Ready, AtBarrier, AtCollective, Asleep, AtGate, AtAligned };

  void moveTo(uint32_t index, const CodeSegment& target) {
    // Lanes that come round a loop wait at its end for those still in its body.
    isAtLatch = target.place.isHeader() && target.place.rank <= rank;
    rank = isAtLatch ? target.place.latch : target.place.rank;
    segment = index;
    step = target.firstStep;
    state = State::Ready;
  }

  /// The deepest in calls runs first, and then the lowest in rank.
  bool precedes(const Path& other) const {
    if (turn != other.turn) return turn < other.turn;
    if (frame != other.frame && frame->depth != other.frame->depth) return frame->depth > other.frame->depth;
    return (uint64_t{rank} << 32 | step) < (uint64_t{other.rank} << 32 | other.step);
  }

  Frame* frame = nullptr;
  uint32_t segment = 0;
  /// The next step or, while it waits, the one that it waits at.
  uint32_t step = 0;
  ptx::LaneMask lanes = 0;
  uint32_t rank = 0;
  /// Raised when it has kept the warp's other paths waiting too long.
  uint32_t turn = 0;
  State state = State::Ready;
  /// It has just come round a loop.
  bool isAtLatch = false;
};

class alignas(sim::kHostLineBytes) Warp {
 public:
  Warp(Block& block, uint32_t index) : block(block), index(index) {}

  /// For a new block.
  void reset(ptx::LaneMask lanes);
  /// Sets the rest, and enters the kernel. This waits until the warp first runs, so that short warps all use
  /// one frame.
  void start();

  /// Adds the path, merged with a ready one at the same place.
  void place(const Path& path);
  /// Places it at the top of a segment of its routine.
  void jump(Path path, uint32_t segment);
  /// The same, unless it would then be the next to be taken. Returns whether the caller still has it.
  bool goOn(Path& path, uint32_t segment, const CodeSegment& target) {
    path.moveTo(segment, target);
    for (const Path& other : paths) {
      if (other.state != Path::State::Ready) continue;
      if (other.segment != segment && path.precedes(other)) continue;
      place(path);
      return false;
    }
    return true;
  }
  /// Removes the ready path that should run next.
  std::optional<Path> takeReady();
  /// Removes those in this state.
  boost::container::small_vector<Path, 4> takeAll(Path::State state);
  ptx::LaneMask lanesIn(Path::State state) const;

  /// Tells timing, if it is waiting for this warp.
  void wake();

  uint32_t firstThread() const { return index * ptx::kWarpSize; }

  // What `reset` sets comes first, and shares a line of the host's cache.
  Block& block;
  uint32_t index;
  ptx::LaneMask alive = 0;
  bool hasStarted = false;
  bool holdsAccumulators = false;
  bool isBlocked = false;
  bool hasArrived = false;
  bool hasExited = false;
  /// Set if its last stretch wrote the watched element.
  WatchedElement* wroteWatched = nullptr;
  boost::container::small_vector<Path, 2> paths;

  uint64_t instructions = 0;
  /// Counts all that could make a trip of a loop differ from the last: stores of new values, for one.
  uint64_t changes = 0;
  uint32_t exitSite = 0;
  uint32_t turns = 0;
  /// Trips of polling loops while other paths were ready.
  uint32_t selfishTrips = 0;
  WarpOrder order;
  Spin spin;
  /// Null unless the launch `isAsynchronous`.
  std::unique_ptr<WarpAsync> async;
  /// The launch's `sequence` when its lanes last met at an `.aligned` instruction.
  uint64_t convergedAt = 0;
};

/// One step, as some lanes of a warp execute it.
struct Issue {
  Warp& warp;
  Frame& frame;
  const Step& step;
  ptx::LaneMask active;

  const ptx::MemoryOperation& memory() const { return step.instruction->memory; }
  uint32_t thread(uint32_t lane) const { return warp.firstThread() + lane; }
};

}  // namespace tilegauge::gpu
