#pragma once

#include <array>
#include <functional>
#include <vector>

#include "models/gpu/engine/timing/cursor.h"
#include "models/gpu/engine/timing/dispatcher.h"
#include "models/gpu/engine/timing/load_store_unit.h"
#include "models/gpu/engine/timing/scheduler.h"
#include "models/gpu/engine/timing/tally.h"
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
};

/// One SM: its resident blocks, four schedulers and the load-store unit.
class Multiprocessor {
 public:
  /// `rouse` is told of a cycle at which it has work that `run` has not announced.
  Multiprocessor(const Spec& spec, uint32_t index, Launching& launch, Dispatcher& dispatcher,
                 MemorySystem& memory, std::function<void(Cycle)> rouse);

  /// Forgets the last launch.
  void reset() { isUsed_ = false; }
  void admit(uint64_t block, Cycle start);

  /// No SM is behind `turn`. Runs ahead of it, at most to `horizon`, until the order of time matters.
  /// Returns the cycle at which to go on, or kNever.
  Cycle run(Cycle turn, Cycle horizon);

  /// When the last of its work in this launch was done.
  Cycle idleAt() const;

 private:
  struct Warp {
    const Op* op = nullptr;
    const Op* end = nullptr;
    Ready ready;
    Ready* scoreboards = nullptr;
    Cursor cursor;
    Cycle storesSentAt = 0;
    Cycle storesDoneAt = 0;
    /// What its last `advance` said.
    WarpState state = WarpState::Exited;
    /// Whether it waits for a wake.
    bool isParked = false;
  };

  struct Block final : Waker {
    void wake(uint32_t warp, Cycle now) override { sm->wake(firstWarp + warp, now); }

    Multiprocessor* sm = nullptr;
    BlockSource* source = nullptr;
    uint32_t firstWarp = 0;
    uint32_t liveWarps = 0;
    /// It keeps its place until its stores have left the SM.
    Cycle doneAt = 0;
  };

  void prepare();
  Scheduler& schedulerOf(uint32_t warp) { return schedulers_[warp % kSchedulersPerSm]; }
  void issue(uint32_t warp, Cycle now);
  Cycle issueSpecial(uint32_t warp, const Op& op, Cycle now);
  void offer(uint32_t warp);
  void offerFetch(uint32_t warp);
  void enterBlock(uint32_t warp, Cycle now);
  bool fetch(uint32_t warp, Cycle now, bool inOrder);
  void exit(uint32_t warp, Cycle now);
  void wake(uint32_t warp, Cycle now);
  void expect(Cycle cycle) { horizon_ = std::min(horizon_, cycle); }
  Cycle spinLatency() const { return spec_.l2Latency / 2 + 1; }

  std::array<Scheduler, kSchedulersPerSm> schedulers_;
  const Spec& spec_;
  uint32_t index_;
  Launching& launch_;
  Dispatcher& dispatcher_;
  std::function<void(Cycle)> rouse_;
  const Op* ops_ = nullptr;
  std::vector<Warp> warps_;
  std::vector<Block> blocks_;
  std::vector<Ready> scoreboards_;
  /// For each scheduler, what a wait for each pipe is charged to.
  std::array<std::array<Reason, kPipes>, kSchedulersPerSm> pipeReasons_ = {};
  uint32_t warpsPerBlock_ = 0;
  uint32_t vacancies_ = 0;
  uint32_t spinners_ = 0;
  Cycle horizon_ = 0;
  Cycle nextWarpStart_ = 0;
  Cycle exitedAt_ = 0;
  bool isUsed_ = false;
  bool isRunning_ = false;
  LoadStoreUnit loadStore_;
};

}  // namespace tilegauge::gpu
