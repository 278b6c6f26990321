#pragma once

#include <cstdint>
#include <vector>

#include "isa/ptx/lanes.h"
#include "isa/ptx/syntax/type.h"
#include "sim/outcome.h"

// All that timing knows of execution. It holds no values.
namespace tilegauge::gpu {

inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kLineBytes = 128;

/// The sectors that an access touches in one 128-byte line. Lines of all buffers are numbered compactly.
struct LineAccess {
  uint64_t line : 60;
  uint64_t sectors : 4;
};

/// A step towards an event, or a wait for one. An event is one phase of one mbarrier, or one round of a
/// cluster's barrier. Each cluster, or lone block, numbers its events from 0 with few gaps.
///
/// Execution completes a copy as it is issued. Timing holds a wait back until it has timed all of the event's
/// steps, so the order in which warps were executed does not matter to it.
struct Signal {
  uint32_t event = 0;
  /// For a wait: how many steps the event has, in the traces of all warps.
  uint32_t steps = 0;
  /// For a copy: what it brings to the block.
  uint32_t bytes = 0;
  /// For a step: the rank in the cluster of the block that has the mbarrier.
  uint32_t rank = 0;
};

/// One warp-level load, store, atomic, copy, arrival or wait.
struct Access {
  /// Where it went, for a generic address too. Local memory has lines, interleaved by lane as in hardware.
  ptx::Space space = ptx::Space::Global;
  /// 0 if the guard switched every lane off; then nothing else is set.
  uint8_t lanes = 0;
  /// Shared, global: passes through the 32 banks. Const, param: distinct addresses.
  uint8_t passes = 0;
  /// Atomics: the most lanes on one address.
  uint8_t collisions = 0;
  uint32_t lineCount = 0;
  uint32_t firstLine = 0;
  uint32_t firstSignal : 20 = 0;
  uint32_t signalCount : 11 = 0;
  /// Whether it went to the shared memory of another block.
  uint32_t isRemote : 1 = 0;
};

/// Some lanes of a warp ran one segment.
struct Visit {
  uint32_t segment = 0;
  ptx::LaneMask lanes = 0;
  /// The segment's memory instructions have the accesses from here on, in the order written.
  uint32_t firstAccess = 0;
  /// What a final `nanosleep` asked for.
  uint32_t sleepNanoseconds = 0;
};

/// A stretch of one warp's work, of a few hundred instructions at most unless one segment is longer.
struct Trace {
  std::vector<Visit> visits;
  std::vector<Access> accesses;
  std::vector<LineAccess> lines;
  std::vector<Signal> signals;
};

enum class WarpState : uint8_t {
  /// The trace has at least one visit.
  Running,
  /// Its next instruction takes effect in time order. Once no SM is behind this cycle, advance it `inOrder`.
  NeedsTurn,
  /// It will be woken. These three differ only in where the cycles are charged.
  AtBarrier,
  /// At an mbarrier or the cluster's barrier. Once woken, it executes the wait, which leaves a Signal.
  AtEvent,
  Spinning,
  Exited,
  /// The program faulted, and the launch ends here.
  Faulted,
};

class Waker {
 public:
  virtual ~Waker() = default;
  /// Called from inside `advance` of some other warp, perhaps on another SM, with that call's `now`.
  virtual void wake(uint32_t warp, sim::Cycle now) = 0;
};

class BlockSource {
 public:
  virtual ~BlockSource() = default;
  /// Replaces `trace` with the warp's next stretch, which is empty unless the state is Running.
  /// Call it once the last stretch has issued: a barrier that ended that stretch is arrived at now.
  /// `now` counts from the start of the first call. May throw Unsupported.
  virtual WarpState advance(uint32_t warp, sim::Cycle now, bool inOrder, Trace& trace) = 0;
  /// A hint that the warp may soon be advanced.
  virtual void warm(uint32_t /*warp*/) const {}
};

class GridSource {
 public:
  virtual ~GridSource() = default;
  /// `block` is a linear index. Clusters start in order, and all blocks of one start, by rank, before any of
  /// them advances. The source stays valid until `retire`.
  virtual BlockSource& start(uint64_t block, uint32_t sm, Waker& waker) = 0;
  /// Called when all its warps have exited.
  virtual void retire(BlockSource& block) = 0;
};

}  // namespace tilegauge::gpu
