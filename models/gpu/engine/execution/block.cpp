#include "models/gpu/engine/execution/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/base/error.h"
#include "models/gpu/engine/execution/interpreter.h"
#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {

Block::Block(KernelLaunch& launch, uint32_t seat) : launch(launch), seat(seat) {
  warps.reserve(launch.plan.warpsPerBlock());
  for (uint32_t i = 0; i < launch.plan.warpsPerBlock(); ++i) warps.emplace_back(*this, i);
  for (const SharedLayout::Array& array : launch.sharedLayout.arrays) {
    const uint32_t lead = array.address % kSectorBytes;
    const uint64_t address = ptx::startOfWindow(ptx::kSharedWindow) + array.address - lead;
    Region& region =
        shared.emplace_back(array.name, ptx::Space::Shared, address, sim::Storage(lead + array.bytes));
    region.lead = lead;
    region.owner = this;
    region.hasPeers = launch.isClustered;
  }
}

void Block::start(uint64_t linearIndex, uint32_t onSm, Waker& timing, Cluster& within) {
  for (const Warp& warp : warps) __builtin_prefetch(&warp);
  index = linearIndex;
  sm = onSm;
  waker = &timing;
  liveWarps = warps.size();
  for (const uint32_t id : ptx::Lanes(std::exchange(busyBarriers, 0))) barriers[id] = {};
  time = 1;
  floor = 0;
  if (!released.empty()) released.clear();
  cluster = &within;
  rank = within.blocks.size();
  within.blocks.push_back(this);
  for (size_t i = 0; i < shared.size(); ++i) {
    Region& region = shared[i];
    region.storage.reset(region.storage.size());
    if (launch.sharedLayout.arrays[i].isZeroed) {
      region.storage.data();
      region.storage.define(0, region.storage.size());
    }
    region.history.clear();
    region.deferred.clear();
    region.sleepers.clear();
  }
  for (Warp& warp : warps)
    warp.reset(lowBits(std::min(launch.plan.threadsPerBlock() - warp.firstThread(), ptx::kWarpSize)));
  if (launch.isAsynchronous) startAsynchrony();
}

void Block::startAsynchrony() {
  mbarriers.clear();
  warpgroups.assign(warpgroupOf(warps.size() - 1) + 1, {});
  tenancy.reset();
  for (Region& region : shared) {
    region.flights.reset();
    region.released.clear();
    if (launch.checksValues)
      region.readTimes.reset(region.storage.size(), warps.size() * launch.plan.blocksPerCluster());
  }
  // ptxas chooses what a warp starts with. With the most that it could choose, no wait for registers is
  // false.
  constexpr uint32_t kMostRegisters = 256;
  const uint32_t fitting = launch.spec.registersPerSm / ptx::kWarpSize / warps.size() / 8 * 8;
  for (Warp& warp : warps) warp.async->registers = std::min(fitting, kMostRegisters);
  spareRegisters = 0;
}

WarpState Block::advance(uint32_t warp, sim::Cycle now, bool inOrder, Trace& trace) {
  trace.visits.clear();
  trace.accesses.clear();
  trace.lines.clear();
  trace.signals.clear();
  launch.now = now;
  if (WatchedElement* element = std::exchange(warps[warp].wroteWatched, nullptr))
    element->settle(index, warp, now);
  if (!warps[warp].hasStarted) {
    warps[warp].start();
  } else if (!warps[warp].paths.empty()) {
    warps[warp].paths.front().frame->warm();
  }
  try {
    if (!launch.reporter.hasFaulted()) return runWarp(warps[warp], inOrder, trace);
  } catch (const Fault&) {
    trace = {};
  }
  return WarpState::Faulted;
}

void Block::warm(uint32_t warp) const {
  __builtin_prefetch(&liveWarps);
  sim::warm(&warps[warp], sizeof(Warp));
}

uint32_t Block::tick() {
  if (time == sim::Stamp::kLatestTime) {
    throw Unsupported(launch.location(),
                      fmt::format("a block synchronised more than {} times, which is the limit", time));
  }
  return ++time;
}

uint32_t Block::addOrigin(Origin origin) {
  origin.block = index;
  return cluster->addOrigin(origin);
}

void Block::dismiss(Warp& warp) {
  --liveWarps;
  releaseCompleteBarriers(*this);
  if (!launch.isAsynchronous) return;
  setRegisters(warp, 0);
  if (launch.checksValues) tenancy.leave(warp, warp.exitSite);
}

}  // namespace tilegauge::gpu
