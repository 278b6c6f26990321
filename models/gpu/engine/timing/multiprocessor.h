#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "models/gpu/engine/timing/copy_engine.h"
#include "models/gpu/engine/timing/cursor.h"
#include "models/gpu/engine/timing/dispatcher.h"
#include "models/gpu/engine/timing/events.h"
#include "models/gpu/engine/timing/groups.h"
#include "models/gpu/engine/timing/load_store_unit.h"
#include "models/gpu/engine/timing/recording.h"
#include "models/gpu/engine/timing/residency.h"
#include "models/gpu/engine/timing/scheduler.h"
#include "models/gpu/engine/timing/tally.h"
#include "models/gpu/engine/timing/tensor_core.h"
#include "models/gpu/spec/launch_plan.h"

namespace tilegauge::gpu {

/// What the SMs of a GPU share during a launch.
struct Launching {
  const LaunchPlan* plan = nullptr;
  GridSource* grid = nullptr;
  /// The first cycle at which a block can be dispatched.
  Cycle start = 0;
  uint64_t l1Bytes = 0;
  uint64_t retiredBlocks = 0;
  bool hasFaulted = false;
  Tally tally;
  /// Of a sample: when each block gave up its place.
  std::optional<std::vector<Cycle>> retiredAt;
};

class Multiprocessor;

/// What the blocks of a cluster share. A lone block is a cluster of one.
struct ResidentCluster {
  /// By rank.
  std::vector<Multiprocessor*> sms;
  Events events;
};

/// One SM: its resident blocks, four schedulers with their tensor cores, the load-store unit and the copy
/// engine.
class Multiprocessor {
 public:
  /// `rouse` is told of a cycle at which it has work that `run` has not announced.
  Multiprocessor(const Spec& spec, uint32_t index, Launching& launch, Dispatcher& dispatcher,
                 MemorySystem& memory, std::function<void(Cycle)> rouse);

  /// Forgets the last launch. `recording` may be null.
  void reset(SmRecording* recording) {
    isUsed_ = false;
    residency_ = {};
    recording_ = recording;
  }
  /// The block gets the next rank of `cluster`, which may be null if the kernel has no asynchronous work.
  void admit(uint64_t block, std::shared_ptr<ResidentCluster> cluster, Cycle start);

  /// No SM is behind `turn`. Runs ahead of it, at most to `horizon`, until the order of time matters.
  /// Returns the cycle at which to go on, or kNever.
  Cycle run(Cycle turn, Cycle horizon);

  /// When the last of its work in this launch was done.
  Cycle idleAt() const;
  const Residency& residency() const { return residency_; }

 private:
  struct alignas(64) Warp {
    const Op* op = nullptr;
    const Op* end = nullptr;
    Ready ready;
    Ready* scoreboards = nullptr;
    /// Whether execution may be asked for more when its block ends.
    bool mayFetch = false;
    /// What its last `advance` said.
    WarpState state = WarpState::Exited;
    /// Whether it waits for a wake.
    bool isParked = false;
    /// Its block's place.
    uint8_t block = 0;
    Cursor cursor;
    Cycle storesSentAt = 0;
    Cycle storesDoneAt = 0;
  };

  struct Block final : Waker {
    void wake(uint32_t warp, Cycle now) override { sm->wake(firstWarp + warp, now); }

    Multiprocessor* sm = nullptr;
    BlockSource* source = nullptr;
    std::shared_ptr<ResidentCluster> cluster;
    uint32_t rank = 0;
    uint32_t firstWarp = 0;
    uint32_t liveWarps = 0;
    /// It keeps its place until its stores have left the SM.
    Cycle doneAt = 0;
  };

  static constexpr std::array<Reason, kPipes> kPipeReasons = {
      Reason::Dependence,  Reason::Fp32Pipe,       Reason::Fp64Pipe,
      Reason::Fp16Pipe,    Reason::IntegerPipe,    Reason::IntegerPipe,
      Reason::SpecialPipe, Reason::LoadStoreQueue, Reason::TensorPipe};

  static uint32_t slotOf(uint32_t warp) { return warp / kSchedulersPerSm; }

  void prepare();
  /// Tells the host what a turn up to `until` will use.
  void warm(Cycle until);
  void warmTags(const Warp& warp) const;
  Scheduler& schedulerOf(uint32_t warp) { return schedulers_[warp % kSchedulersPerSm]; }
  Block& blockOf(uint32_t warp) { return blocks_[warps_[warp].block]; }
  /// Counts the issue of the warp's next operation, and the wait for it. Returns the reason of that.
  Reason charge(uint32_t scheduler, const Warp& warp, Cycle now);
  void issue(uint32_t warp, Cycle now);
  bool issueAlone(uint32_t scheduler, Cycle limit);
  Cycle issueSpecial(uint32_t warp, const Op& op, Cycle now);
  static Ready awaitOperands(const Warp& warp, const Op& op, Ready ready);
  void offer(uint32_t warp);
  void offerFetch(uint32_t warp);
  void enterBlock(uint32_t warp, Cycle now);
  bool fetch(uint32_t warp, Cycle now, bool inOrder);
  void exit(uint32_t warp, Cycle now);
  void wake(uint32_t warp, Cycle now);
  void expect(Cycle cycle) { horizon_ = std::min(horizon_, cycle); }
  Cycle spinLatency() const { return spec_.l2Latency / 2 + 1; }

  Groups& groupsOf(uint32_t warp, Group kind) { return groups_[warp][static_cast<size_t>(kind)]; }
  void issueProduct(uint32_t warp, const Op& op, Cycle now, LoadStoreUnit::Outcome& outcome);
  void issueAsync(uint32_t warp, const Op& op, Cycle now, LoadStoreUnit::Outcome& outcome);
  void issueBulkCopy(uint32_t warp, const Op& op, const Access& access, Cycle now);
  void useBanks(uint64_t bytes);
  /// Takes the access's steps at mbarriers.
  void signal(uint32_t warp, const Access& access, Ready at);
  /// Whether the warp's next operation, a wait, lacks a step. If so, the warp stays aside until `release`.
  bool holdsForEvent(uint32_t warp);
  void release(uint32_t warp, Ready at);
  /// One way, from an SM to another of its cluster.
  Cycle clusterHop() const { return spec_.clusterLatency / 2; }

  std::array<Scheduler, kSchedulersPerSm> schedulers_;
  const Spec& spec_;
  uint32_t index_;
  Launching& launch_;
  Dispatcher& dispatcher_;
  std::function<void(Cycle)> rouse_;
  const Op* ops_ = nullptr;
  SmRecording* recording_ = nullptr;
  Residency residency_;
  std::vector<Warp> warps_;
  std::vector<Block> blocks_;
  std::vector<Ready> scoreboards_;
  /// For each scheduler, what a wait for each pipe is charged to.
  std::array<std::array<Reason, kPipes>, kSchedulersPerSm> pipeReasons_ = {};
  uint32_t warpsPerBlock_ = 0;
  uint32_t vacancies_ = 0;
  uint32_t spinners_ = 0;
  Cycle horizon_ = 0;
  /// The fewest cycles in which what one scheduler does can change what another does.
  Cycle lookahead_ = 0;
  Cycle lastTurnCycles_ = 0;
  Cycle nextWarpStart_ = 0;
  Cycle exitedAt_ = 0;
  bool isUsed_ = false;
  bool isRunning_ = false;
  Banks banks_;
  MemoryPort port_;
  LoadStoreUnit loadStore_;
  CopyEngine copyEngine_;
  std::array<TensorCore, kSchedulersPerSm> tensorCores_;
  /// For each warp, if the kernel has asynchronous work.
  std::vector<std::array<Groups, kGroupKinds>> groups_;
};

}  // namespace tilegauge::gpu
