#include "models/gpu/engine/execution/async/flight_checks.h"

#include <algorithm>
#include <bit>

#include "models/gpu/engine/execution/launch.h"

namespace tilegauge::gpu {
namespace {

/// Worth asking for `cp.async`, whose flights are many, and are read after a barrier.
bool isSettled(const Warp& warp, const Flight& flight, uint32_t time) {
  if (flight.channel.kind() != Channel::Kind::Copies || warp.block.launch.isClustered) return false;
  return std::ranges::all_of(warp.block.warps, [&](const Warp& other) {
    const sim::Clock& seen = other.order.known.seen;
    return seen.isCopyOf(warp.order.known.seen) || seen[flight.key()] >= time;
  });
}

const LandedCache::Entry* lookUp(Warp& warp, ptx::LaneMask lanes, const Flight& flight) {
  const uint64_t key = flight.key();
  const WarpOrder& order = warp.order;
  if (const uint32_t time = order.known.seen[key]; flight.issuer.time() < time)
    return &(warp.async->landed.at(key) = {key, time, ptx::kAllLanes, isSettled(warp, flight, time)});
  if (order.lanes == nullptr || !std::has_single_bit(lanes)) return nullptr;
  const uint32_t time = (*order.lanes)[ptx::firstLane(lanes)].seen[key];
  return flight.issuer.time() < time ? &(warp.async->landed.at(key) = {key, time, lanes}) : nullptr;
}

/// Null unless it has landed, by the flight's own channel, and not by that of its thread.
[[gnu::always_inline]] inline const LandedCache::Entry* landingOf(Warp& warp, ptx::LaneMask lanes,
                                                                  const Flight& flight) {
  const LandedCache::Entry& entry = warp.async->landed.at(flight.key());
  const bool isKnown =
      entry.key == flight.key() && flight.issuer.time() < entry.time && (lanes & ~entry.lanes) == 0;
  return isKnown ? &entry : lookUp(warp, lanes, flight);
}

}  // namespace

bool haveLanded(Warp& warp, ptx::LaneMask lanes, FlightCells& cells, Patch patch) {
  Patch settled = {patch.page};
  for (const FlightCells::Entry& entry : cells.entriesOf(patch.page)) {
    if ((entry.cells & patch.cells) == 0) continue;
    const LandedCache::Entry* landing = landingOf(warp, lanes, entry.flight);
    if (landing == nullptr) return false;
    settled.cells |= landing->isSettled ? entry.cells : 0;
  }
  if (settled.cells != 0) cells.clear(settled);
  return true;
}

bool haveLanded(Warp& warp, ptx::LaneMask lanes, FlightCells& cells, uint64_t begin, uint64_t end) {
  constexpr uint64_t kMostPages = 8;
  const uint64_t pageBytes = cells.pageBytes();
  if (end - begin > kMostPages * pageBytes) return false;
  for (uint64_t next = 0; begin < end; begin = next) {
    next = std::min(end, (begin | (pageBytes - 1)) + 1);
    if (!haveLanded(warp, lanes, cells, cells.patchOf(begin, next - begin))) return false;
  }
  return true;
}

Flight findFlight(Warp& warp, uint32_t lane, const FlightCells& cells, uint64_t offset, uint32_t size) {
  const Patch patch = cells.patchOf(offset, size);
  const WarpOrder& order = warp.order;
  for (const FlightCells::Entry& entry : cells.entriesOf(patch.page)) {
    uint64_t left = entry.cells & patch.cells;
    if (left == 0 || landingOf(warp, ptx::laneBit(lane), entry.flight) != nullptr) continue;
    for (; left != 0; left &= left - 1) {
      const Flight flight = cells.flightAt(patch.page, entry, std::countr_zero(left));
      if (!flight.isKnownTo(order.known.seen) &&
          (order.lanes == nullptr || !flight.isKnownTo((*order.lanes)[lane].seen)))
        return flight;
    }
  }
  return {};
}

void checkOverwrite(const Issue& issue, Region& region, const Overwrite& write) {
  Reporter& reporter = issue.warp.block.launch.reporter;
  const Place place = {&region, nullptr, static_cast<int64_t>(write.offset)};
  const Flight writer = findFlight(issue.warp, write.lane, region.flights->writes, write.offset, write.size);
  if (writer && write.alters && !(write.isAtomic && writer.issuer.isStrong()))
    reporter.overwritesFlight(issue, write.lane, place, writer, false);
  for (const FlightCells& reads : region.flights->reads) {
    if (const Flight reader = findFlight(issue.warp, write.lane, reads, write.offset, write.size))
      reporter.overwritesFlight(issue, write.lane, place, reader, true);
  }
}

}  // namespace tilegauge::gpu
