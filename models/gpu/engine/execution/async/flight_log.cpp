#include "models/gpu/engine/execution/async/flight_log.h"

#include <algorithm>

#include "isa/ptx/lanes.h"

namespace tilegauge::gpu {
namespace {

bool isByLane(const Flight& flight) { return flight.channel.kind() == Channel::Kind::Copies; }

}  // namespace

Flight FlightCells::flightAt(uint64_t page, const Entry& entry, uint32_t cell) const {
  Flight flight = entry.flight;
  if (isByLane(flight)) flight.issuer = flight.issuer.plusAgents(pages_[page].lanes[cell]);
  return flight;
}

void FlightCells::clear(Patch patch) {
  if (patch.page >= pages_.size()) return;
  auto& entries = pages_[patch.page].entries;
  for (size_t i = entries.size(); i-- > 0;) {
    entries[i].cells &= ~patch.cells;
    if (entries[i].cells != 0) continue;
    entries[i] = entries.back();
    entries.pop_back();
  }
}

void FlightCells::set(Patch patch, const Flight& flight) {
  clear(patch);
  if (patch.page >= pages_.size()) pages_.resize(patch.page + 1);
  Flight common = flight;
  if (isByLane(flight)) {
    const uint32_t lane = flight.issuer.agent() % ptx::kWarpSize;
    common.issuer = sim::Stamp(flight.issuer.group(), flight.issuer.agent() - lane, flight.issuer.time());
    uint8_t* lanes = lanesOf(patch.page).data();
    for (uint64_t left = patch.cells; left != 0; left &= left - 1) lanes[std::countr_zero(left)] = lane;
  }
  auto& entries = pages_[patch.page].entries;
  const auto same = std::ranges::find(entries, common, &Entry::flight);
  if (same != entries.end()) {
    same->cells |= patch.cells;
  } else {
    entries.push_back({common, patch.cells});
  }
}

void FlightCells::advance(Patch patch, const Flight& flight) {
  for (const Entry& entry : entriesOf(patch.page))
    patch.cells &= entry.flight.issuer.time() >= flight.issuer.time() ? ~entry.cells : ~uint64_t{0};
  if (patch.cells != 0) set(patch, flight);
}

}  // namespace tilegauge::gpu
