#include "models/gpu/engine/execution/spin.h"

#include <algorithm>
#include <cstring>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

constexpr uint32_t kMostTripsToSkip = 32;
constexpr uint32_t kMostInnerTrips = 100'000;
constexpr size_t kMostWatches = 4096;

bool allHold(const std::vector<Watch>& watches) { return std::ranges::all_of(watches, &Watch::stillHolds); }

void startProbe(Warp& warp, const Path& path) {
  Spin& spin = warp.spin;
  spin.probe = {path.segment, path.frame, path.lanes, warp.changes, warp.block.changes};
  spin.thisTrip.clear();
  spin.registers.clear();
  for (const Operand operand : warp.block.launch.code.loopState(path.segment)) {
    const Slot* slots = path.frame->lanesOf<Slot>(operand);
    spin.registers.insert(spin.registers.end(), slots, slots + slotsOf(operand.width));
  }
}

bool tripWasIdle(Warp& warp, const Path& path) {
  const Spin& spin = warp.spin;
  if (spin.probe->lanes != path.lanes || spin.probe->warpChanges != warp.changes) return false;
  if (spin.probe->sawBarrier && spin.probe->blockChanges != warp.block.changes) return false;
  const Slot* before = spin.registers.data();
  for (const Operand operand : warp.block.launch.code.loopState(path.segment)) {
    const size_t bytes = operand.width == ptx::Width::Predicate ? sizeof(ptx::LaneMask)
                                                                : slotsOf(operand.width) * sizeof(Slot);
    if (std::memcmp(before, path.frame->at(operand), bytes) != 0) return false;
    before += slotsOf(operand.width);
  }
  return allHold(spin.thisTrip);
}

void enlist(Warp& warp, const Watch& watched) {
  std::vector<Warp*>& sleepers = watched.region->sleepers[watched.offset / kSectorBytes];
  if (sleepers.empty() || sleepers.back() != &warp) sleepers.push_back(&warp);
}

void await(Warp& warp, const std::vector<Watch>& watches, ptx::LaneMask lanes) {
  for (Watch watched : watches) {
    watched.lanes = lanes;
    warp.spin.awaited.push_back(watched);
    enlist(warp, watched);
  }
}

bool idlesThroughBarriers(const Warp& warp) {
  if (!warp.hasStarted) return false;
  if (warp.lanesIn(Path::State::Asleep) == warp.alive) return true;
  const auto& probe = warp.spin.probe;
  return probe && probe->idleTrips >= 2 && probe->blockChanges == warp.block.changes &&
         allHold(warp.spin.lastTrip);
}

/// A loop with a barrier repeats for ever only if every warp's does. Then one sleeps for them all.
bool sleepsForBlock(Warp& warp, const Path& path) {
  const uint32_t idleTrips = warp.spin.probe->idleTrips + 1;
  warp.spin.lastTrip.swap(warp.spin.thisTrip);
  startProbe(warp, path);
  warp.spin.probe->idleTrips = idleTrips;
  if (!std::ranges::all_of(warp.block.warps, idlesThroughBarriers)) return false;
  for (const Warp& other : warp.block.warps) {
    if (other.spin.probe) await(warp, other.spin.lastTrip, path.lanes);
  }
  return true;
}

bool judgeTrip(Warp& warp, const Path& path) {
  Spin& spin = warp.spin;
  if (!tripWasIdle(warp, path)) {
    spin.probe.reset();
    spin.tripsToSkip = std::min(spin.misses++, kMostTripsToSkip);
    return false;
  }
  if (!spin.probe->sawBarrier) {
    await(warp, spin.thisTrip, path.lanes);
  } else if (!sleepsForBlock(warp, path)) {
    return false;
  }
  spin.probe.reset();
  spin.misses = 0;
  Path asleep = path;
  asleep.state = Path::State::Asleep;
  warp.place(asleep);
  return true;
}

void rouse(Warp& warp, const Region& region, uint64_t sector) {
  std::vector<Watch>& awaited = warp.spin.awaited;
  ptx::LaneMask roused = 0;
  for (const Watch& watched : awaited) roused |= watched.stillHolds() ? 0 : watched.lanes;
  std::erase_if(awaited, [&](const Watch& watched) { return (watched.lanes & roused) != 0; });
  for (const Watch& watched : awaited) {
    if (watched.region == &region && watched.offset / kSectorBytes == sector) enlist(warp, watched);
  }
  if (roused == 0) return;
  for (Path path : warp.takeAll(Path::State::Asleep)) {
    if ((path.lanes & roused) != 0) path.state = Path::State::Ready;
    warp.place(path);
  }
  warp.wake();
}

}  // namespace

bool Watch::stillHolds() const { return std::memcmp(region->bytesAt(offset), value.data(), size) == 0; }

bool fallsAsleep(Warp& warp, const Path& path) {
  Spin& spin = warp.spin;
  const std::vector<CodeSegment>& segments = warp.block.launch.code.segments;
  if (spin.probe) {
    const bool isSameFrame = spin.probe->frame == path.frame;
    if (isSameFrame && spin.probe->header == path.segment) return judgeTrip(warp, path);
    const bool isInner = isSameFrame
                             ? segments[spin.probe->header].place.loopHolds(segments[path.segment].place)
                             : path.frame->depth > spin.probe->frame->depth;
    if (isInner && !segments[path.segment].polls && ++spin.probe->innerTrips < kMostInnerTrips) return false;
    spin.probe.reset();
  }
  if (!segments[path.segment].polls) {
    spin.plainTrips = (spin.plainTrips + 1) % Spin::kPlainTripsBetweenProbes;
    if (spin.plainTrips == 0) startProbe(warp, path);
  } else if (spin.tripsToSkip == 0) {
    startProbe(warp, path);
  } else {
    --spin.tripsToSkip;
  }
  return false;
}

void watch(Warp& warp, Region& region, uint64_t offset, uint32_t size, uint32_t site) {
  std::vector<Watch>& watches = warp.spin.thisTrip;
  if (!watches.empty() && watches.back().region == &region && watches.back().offset == offset &&
      watches.back().site == site && watches.back().stillHolds()) {
    return;
  }
  if (watches.size() == kMostWatches) {
    warp.spin.probe.reset();
    return;
  }
  Watch& watched = watches.emplace_back(Watch{&region, offset, size, site});
  std::memcpy(watched.value.data(), region.bytesAt(offset), size);
}

void wakeSleepers(Region& region, uint64_t offset) {
  const auto sleepers = region.sleepers.extract(offset / kSectorBytes);
  if (sleepers.empty()) return;
  for (Warp* warp : sleepers.mapped()) rouse(*warp, region, sleepers.key());
}

}  // namespace tilegauge::gpu
