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

void Unit::draw(Reason reason, Cycle until) const {
  const Activity now = activity(reason == Reason::Busy);
  if (reason == Reason::Busy) return track_->add({now.work, time_, until, false, now.location});
  drawStall(kReasonNames[static_cast<size_t>(reason)], until, now.location);
}

void Unit::drawRest(Cycle end, std::string_view wait) const {
  const Activity now = activity(false);
  drawStall(now.isDone ? "idle" : wait, end, now.isDone ? nullptr : now.location);
}

void Unit::drawStall(std::string_view reason, Cycle until, const Location* location) const {
  track_->add({kReasonNames[static_cast<size_t>(Reason::Launch)], time_, std::min(until, launchEnd()), true});
  track_->add({reason, std::max(time_, launchEnd()), until, true, location});
}

}  // namespace tilegauge::aie
