#include "models/gpu/engine/execution/barrier.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

using ptx::BarrierMode;
using ptx::kWarpSize;

const Step& stepOf(const Warp& warp, const Path& path) { return warp.block.launch.code.steps[path.step]; }

BarrierMode modeOf(const Step& step) { return static_cast<BarrierMode>(step.instruction->variant); }

Issue issueOf(Warp& warp, const Path& path) { return {warp, *path.frame, stepOf(warp, path), path.lanes}; }

std::optional<uint32_t> expectedThreads(const Issue& issue) {
  if (!issue.step.sources[1]) return std::nullopt;
  const uint32_t lane = ptx::firstLane(issue.active);
  const uint32_t threads = issue.frame.read(issue.step.sources[1], lane);
  if (threads == 0 && modeOf(issue.step) != BarrierMode::Arrive) return std::nullopt;
  if (threads == 0 || threads % kWarpSize != 0) {
    issue.warp.block.launch.reporter.fault(
        "gpu.barrier", issue, lane,
        fmt::format("gives a barrier {} threads, where a positive multiple of 32 is needed", threads));
  }
  return threads;
}

/// Lanes of one warp at different barrier instructions are undefined, unless none of those is `.aligned`.
void checkAlignment(Warp& warp) {
  const Path& first = warp.paths.front();
  for (const Path& other : warp.paths) {
    const ptx::Statement& statement = *stepOf(warp, other).instruction->statement;
    if (other.step != first.step && (statement.opcode == "bar" || statement.has("aligned"))) {
      warp.block.launch.reporter.divergentBarrier(issueOf(warp, first), issueOf(warp, other));
    }
  }
}

void leave(Warp& warp, const Barrier& barrier) {
  for (Path path : warp.takeAll(Path::State::AtBarrier)) {
    const Step& step = stepOf(warp, path);
    if (!step.results.empty()) {
      uint32_t result = barrier.ayes;
      if (modeOf(step) != BarrierMode::Popc)
        result =
            (modeOf(step) == BarrierMode::And ? barrier.ayes == barrier.voters : barrier.ayes != 0) ? 1 : 0;
      for (const uint32_t lane : ptx::Lanes(path.lanes)) path.frame->write(step.results[0], lane, result);
      path.frame->undefined.define(step.results[0], path.lanes);
    }
    path.turn = 0;
    warp.jump(path, path.segment + 1);
  }
  warp.hasArrived = false;
  warp.wake();
}

void releaseIfComplete(Block& block, Barrier& barrier) {
  if (barrier.arrivals == 0 ||
      barrier.arrivals * kWarpSize < barrier.expected.value_or(block.liveWarps * kWarpSize))
    return;
  if (block.launch.checksValues) {
    // Only a barrier with no count waits for exits, and so orders what the exited threads did.
    if (std::cmp_equal(std::popcount(barrier.waiting),
                       barrier.expected ? block.warps.size() : block.liveWarps)) {
      synchronizeBlock(block);
    } else {
      for (const uint32_t index : ptx::Lanes(barrier.waiting))
        barrier.brought |= contribute(block.warps[index]);
      for (const uint32_t index : ptx::Lanes(barrier.waiting))
        block.warps[index].order.known = barrier.brought;
    }
  }
  for (const uint32_t index : ptx::Lanes(barrier.waiting)) leave(block.warps[index], barrier);
  barrier = {};
  block.busyBarriers &= ~(1U << (&barrier - block.barriers.data()));
}

}  // namespace

uint32_t barrierOf(const Warp& warp, const Path& path) {
  return path.frame->read(stepOf(warp, path).sources[0], ptx::firstLane(path.lanes));
}

bool arriveAtBarrier(Warp& warp) {
  if (warp.hasArrived || warp.lanesIn(Path::State::AtBarrier) != warp.alive) return false;
  Block& block = warp.block;
  const Issue issue = issueOf(warp, warp.paths.front());
  const uint32_t id = barrierOf(warp, warp.paths.front());
  if (id >= kBarriers) {
    block.launch.reporter.fault(
        "gpu.barrier", issue, ptx::firstLane(issue.active),
        fmt::format("names barrier {}, where a block has 0 to {}", id, kBarriers - 1));
  }
  if (warp.paths.size() > 1) {
    if (std::ranges::any_of(warp.paths, [&](const Path& path) { return barrierOf(warp, path) != id; }))
      return false;
    checkAlignment(warp);
  }

  Barrier& barrier = block.barriers[id];
  const std::optional<uint32_t> expected = expectedThreads(issue);
  if (barrier.arrivals != 0 && expected && barrier.expected && expected != barrier.expected) {
    block.launch.reporter.fault(
        "gpu.barrier", issue, ptx::firstLane(issue.active),
        fmt::format("gives barrier {} {} threads, where the warps already there gave {}", id, *expected,
                    *barrier.expected));
  }
  barrier.expected = expected;
  ++barrier.arrivals;
  block.busyBarriers |= 1U << id;
  for (const Path& path : warp.paths) {
    const Operand vote = stepOf(warp, path).sources[2];
    barrier.voters += std::popcount(path.lanes);
    barrier.ayes += vote ? std::popcount(path.frame->predicate(vote) & path.lanes) : 0;
  }
  if (warp.spin.probe) warp.spin.probe->sawBarrier = true;
  if (modeOf(issue.step) == BarrierMode::Arrive) {
    if (block.launch.checksValues) barrier.brought |= contribute(warp);
    leave(warp, barrier);
  } else {
    barrier.waiting |= 1U << warp.index;
    warp.hasArrived = true;
  }
  releaseIfComplete(block, barrier);
  return true;
}

void releaseCompleteBarriers(Block& block) {
  for (const uint32_t id : ptx::Lanes(block.busyBarriers)) releaseIfComplete(block, block.barriers[id]);
}

}  // namespace tilegauge::gpu
