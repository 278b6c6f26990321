#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "isa/ptx/tensor_map/box.h"
#include "models/gpu/engine/execution/block.h"
#include "models/gpu/engine/execution/device_memory.h"
#include "models/gpu/engine/execution/payload.h"
#include "models/gpu/engine/execution/reporter.h"
#include "models/gpu/engine/execution/shared_layout.h"
#include "models/gpu/spec/launch_plan.h"
#include "sim/contested_writes.h"

namespace tilegauge::gpu {

/// The execution of one call, as timing asks for its blocks.
class KernelLaunch final : public GridSource {
 public:
  struct Setting {
    const Spec& spec;
    const sim::Options& options;
    const Buffers& buffers;
    DeviceMemory& memory;
    Verdict& verdict;
  };

  struct Counters {
    uint64_t warpInstructions = 0;
    uint64_t globalLoadSectors = 0;
    uint64_t sharedBankConflicts = 0;
  };

  /// Buffers that one instruction fills and the next may have again.
  struct Scratch {
    Payload payload;
    std::vector<ptx::BoxRow> boxRows;
  };

  /// `slice` is null when all values are computed. `number` counts the calls before this one.
  KernelLaunch(const Setting& setting, const LaunchPlan& plan, const Call& call, uint32_t number,
               const ptx::PathSlice* slice, sim::ContestedWrites& contested);

  BlockSource& start(uint64_t block, uint32_t sm, Waker& waker) override;
  void retire(BlockSource& block) override;
  /// Drops the resident blocks, wherever they are.
  void abandonBlocks();

  /// Keeps no history of reads for the buffers that it does not seem to write.
  void guessWrittenBuffers();

  Frame& takeFrame();
  void giveBack(Frame& frame) { idleFrames_.push_back(&frame); }
  const CodeRoutine* routineAt(uint64_t address) const;
  /// The address of the zeroed words in which a cooperative launch keeps its grid barrier.
  uint64_t gridWorkspace();
  /// Those that have started and not retired, by index.
  std::vector<Block*> residentBlocks();
  /// The entry's.
  Location location() const { return plan.kernel->module->locate(plan.kernel->entry().position); }

  const Spec& spec;
  const sim::Options& options;
  DeviceMemory& memory;
  const LaunchPlan& plan;
  uint32_t number;
  bool checksValues;
  /// Whether stores and atomics leave global memory as it is, because these blocks will run again.
  bool sparesGlobalMemory = false;
  sim::ContestedWrites& contested;
  SharedLayout sharedLayout;
  std::map<const ptx::Variable*, uint64_t> parameterAddresses;
  Code code;
  /// Whether a cluster has several blocks.
  bool isClustered;
  /// Whether it has those, or an instruction that needs a warp's `async` state.
  bool isAsynchronous;
  Scratch scratch;
  ShapeCache shapes;
  Reporter reporter;
  /// `%tid` of each warp, x first.
  std::vector<std::array<LaneArray<uint32_t>, 3>> threadIds;
  Counters counters;
  uint64_t blocksStarted = 0;
  /// Numbers the accesses, in the order executed.
  uint64_t sequence = 0;
  /// Of the warp that is being advanced.
  sim::Cycle now = 0;

 private:
  uint64_t addressOf(const ptx::Symbol& symbol) const;

  const Region* gridWorkspace_ = nullptr;
  std::deque<Block> blocks_;
  std::vector<Block*> idleBlocks_;
  std::deque<Cluster> clusters_;
  std::vector<Cluster*> idleClusters_;
  /// The one that has yet to start some of its blocks.
  Cluster* starting_ = nullptr;
  std::deque<Frame> frames_;
  std::vector<Frame*> idleFrames_;
};

/// The x, y and z of a linear index.
constexpr Extent unflatten(uint64_t index, const Extent& extent) {
  return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

}  // namespace tilegauge::gpu
