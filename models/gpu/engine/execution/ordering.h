#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "isa/ptx/kernel/instruction.h"
#include "sim/order.h"

// How PTX's barriers, fences and atomics order one thread's accesses before another's.
namespace tilegauge::gpu {

class Block;
class Warp;
struct Issue;
struct Region;

/// What a thread, or every thread of a warp, has learnt beyond its floors. It all passes through barriers.
struct Knowledge {
  /// Accesses whose release the thread has observed.
  sim::Clock seen;
  /// The part of those for which it has also fenced, so that its L1 cache holds nothing older.
  sim::Clock acquired;
  /// What its next atomic write will carry to an observer in its block, or anywhere.
  sim::Clock releasedToBlock;
  sim::Clock releasedToDevice;
  /// Ordinary writes that a proxy fence has made visible to copies and products, or to their tensor maps.
  sim::Clock fencedForAsync;
  sim::Clock fencedForMaps;

  /// Of accesses that a barrier or a wait puts before the thread.
  static Knowledge of(const sim::Clock& clock) { return {clock, clock}; }

  Knowledge& operator|=(const Knowledge& other);
};

struct WarpOrder {
  uint32_t floor = 0;
  Knowledge known;
  /// Absent until some lane knows more than the warp.
  std::unique_ptr<std::array<Knowledge, ptx::kWarpSize>> lanes;

  Knowledge& ofLane(uint32_t lane);
  /// Makes what any lane knows the whole warp's.
  void pool();
};

/// That of an access's lane 0.
sim::Stamp firstStampOf(const Issue& issue);

/// The viewpoints of an access's lanes.
class Viewpoints {
 public:
  explicit Viewpoints(const Issue& issue);

  const sim::Viewpoint& of(uint32_t lane) {
    view_.self = first_.plusAgents(lane);
    if (order_.lanes != nullptr) view_.clocks[1] = unlessEmpty((*order_.lanes)[lane].seen);
    return view_;
  }

  /// Whether the lane has fenced since it observed the release of `write`.
  bool hasAcquired(uint32_t lane, sim::Stamp write) const;
  bool hasFenced(uint32_t lane, sim::Stamp write, ptx::Proxy proxy) const;

 private:
  static const sim::Clock* unlessEmpty(const sim::Clock& clock) { return clock.isEmpty() ? nullptr : &clock; }

  const WarpOrder& order_;
  sim::Stamp first_;
  sim::Viewpoint view_;
};

/// A shuffle or vote does not order its lanes' own accesses, but it does pass on what one has acquired.
void shareKnowledge(Warp& warp, ptx::LaneMask lanes);
/// `bar.warp.sync` among these lanes.
void synchronizeLanes(Warp& warp, ptx::LaneMask lanes);
/// A barrier at which the whole block waits.
void synchronizeBlock(Block& block);
/// What a warp brings to a barrier of part of its block.
Knowledge contribute(Warp& warp);

/// All that these lanes have done or come after, for a barrier that lives in memory or spans a cluster.
Knowledge pastOf(Warp& warp, ptx::LaneMask lanes);
void learn(Warp& warp, ptx::LaneMask lanes, const Knowledge& knowledge);
void fenceProxy(const Issue& issue, ptx::Proxy proxy);

/// A fence, or the releasing half of an atomic write.
void fence(const Issue& issue, bool acquires, bool releases);
/// False if `observe` and `publish` are sure to do nothing for the atomic.
bool passesKnowledge(const Issue& issue, const Region& region);
/// The ordering that one lane's atomic or volatile read, or write, carries.
void observe(const Issue& issue, uint32_t lane, Region& region, uint64_t offset);
void publish(const Issue& issue, uint32_t lane, Region& region, uint64_t offset);

constexpr bool acquires(ptx::Semantics semantics) {
  return semantics == ptx::Semantics::Acquire || semantics == ptx::Semantics::AcquireRelease;
}
constexpr bool releases(ptx::Semantics semantics) { return semantics >= ptx::Semantics::Release; }

}  // namespace tilegauge::gpu
