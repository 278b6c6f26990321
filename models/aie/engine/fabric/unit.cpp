#include "models/aie/engine/fabric/unit.h"

#include <algorithm>

namespace tilegauge::aie {

ReasonCycles Unit::cyclesUntil(Cycle end) const {
  ReasonCycles cycles = cycles_;
  const Cycle launch = std::min(end, identity_.launchEnd);
  const Cycle reached = std::max(time_, identity_.launchEnd);
  const Cycle wanted = std::max(end, identity_.launchEnd);
  if (reached < wanted) cycles[static_cast<size_t>(Reason::Idle)] += wanted - reached;

  // What it ran ahead of the end is taken back, the latest first.
  Cycle excess = reached > wanted ? reached - wanted : 0;
  const auto takeBack = [&](uint64_t& from) {
    const Cycle taken = std::min(from, excess);
    from -= taken;
    excess -= taken;
  };
  takeBack(cycles[static_cast<size_t>(lastReason_)]);
  std::ranges::for_each(cycles, takeBack);
  cycles[static_cast<size_t>(Reason::Launch)] += launch;
  return cycles;
}

}  // namespace tilegauge::aie
