#include "models/gpu/engine/sampling/probe.h"

#include <span>

#include "sim/progress.h"

namespace tilegauge::gpu {
namespace {

/// Beside 1 for a machine instruction.
constexpr uint64_t kWarpCost = 8;
constexpr uint64_t kLineCost = 2;
/// One warp often touches all arrays, and the others then need not run.
constexpr int kStretchesInTurn = 4;
constexpr uint64_t kStretchesUnasked = 1024;

bool isStore(const ptx::Instruction& instruction) {
  using enum ptx::Action;
  if (instruction.action == BulkCopy || instruction.action == TensorCopy)
    return static_cast<ptx::CopyMode>(instruction.variant) == ptx::CopyMode::ToGlobal;
  return instruction.action == Store || instruction.action == StoreFragment;
}

}  // namespace

Probe::Probe(KernelLaunch& launch)
    : launch_(launch), stores_(launch.plan.kernel->segments.size()), blocks_(launch.plan.blocksPerCluster()) {
  const ptx::Kernel& kernel = *launch.plan.kernel;
  for (size_t segment = 0; segment < stores_.size(); ++segment) {
    for (uint32_t i = kernel.segments[segment].first; i < kernel.segments[segment].end; ++i) {
      if (kernel.instructions[i].leavesRecord()) stores_[segment].push_back(isStore(kernel.instructions[i]));
    }
  }
}

Probe::Result Probe::run(uint64_t cluster, const Observer& observe, uint64_t mostCost) {
  const LaunchPlan& plan = launch_.plan;
  launch_.abandonBlocks();
  for (uint32_t rank = 0; rank < blocks_.size(); ++rank) {
    blocks_[rank].canRun.assign(plan.warpsPerBlock(), true);
    blocks_[rank].source = &launch_.start(plan.blockOf(cluster, rank), rank, blocks_[rank]);
  }
  liveWarps_ = blocks_.size() * plan.warpsPerBlock();
  result_ = {.cost = kWarpCost * liveWarps_};
  for (bool hasMoved = true; hasMoved;) {
    hasMoved = false;
    for (Resident& block : blocks_) {
      for (uint32_t warp = 0; warp < plan.warpsPerBlock(); ++warp) {
        for (int stretch = 0; stretch < kStretchesInTurn && block.canRun[warp]; ++stretch) {
          if (!advance(block, warp, observe) || result_.cost > mostCost) return result_;
          hasMoved = true;
        }
      }
    }
  }
  result_.hasFailed = liveWarps_ > 0;
  return result_;
}

bool Probe::advance(Resident& block, uint32_t warp, const Observer& observe) {
  if (++stretches_ % kStretchesUnasked == 0)
    sim::Progress(launch_.options, launch_.number, 0).report(0, 0, 0);
  // The cost stands in for the clock, so that a loop that waits for some time ends.
  const WarpState state = block.source->advance(warp, result_.cost, true, trace_);
  block.canRun[warp] = state == WarpState::Running || state == WarpState::NeedsTurn;
  if (state == WarpState::Exited) --liveWarps_;
  result_.hasFailed = state == WarpState::Faulted;
  return !result_.hasFailed && report(observe);
}

bool Probe::report(const Observer& observe) {
  result_.cost += kLineCost * trace_.lines.size();
  for (const Visit& visit : trace_.visits) {
    const OpRange ops = launch_.plan.code->segments[visit.segment].alone;
    result_.cost += 1 + ops.end - ops.first;
    const std::vector<bool>& stores = stores_[visit.segment];
    for (size_t i = 0; i < stores.size(); ++i) {
      const Access& access = trace_.accesses[visit.firstAccess + i];
      for (const LineAccess line : std::span(trace_.lines).subspan(access.firstLine, access.lineCount)) {
        if (!observe(line, stores[i])) return false;
      }
    }
  }
  return true;
}

}  // namespace tilegauge::gpu
