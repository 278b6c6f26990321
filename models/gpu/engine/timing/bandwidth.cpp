#include "models/gpu/engine/timing/bandwidth.h"

namespace tilegauge::gpu {
namespace {

constexpr double kCyclesPerSlot = 16;
/// The calendar is a ring, several times as long as an SM ever runs ahead.
constexpr uint64_t kSlots = 4096;
/// What the warps of one block ask for at once.
constexpr double kBurstSectors = 512;

Cycle toCycle(double cycle) { return toCount(std::min(cycle, 2.0 * sim::Kernel::kLastCycle)); }

}  // namespace

Bandwidth::Bandwidth(double sectorsPerCycle, double share)
    : sectorsPerSlot_(
          static_cast<uint32_t>(std::clamp(sectorsPerCycle * share * kCyclesPerSlot, 1.0, 65536.0))),
      slotsPerCycle_(sectorsPerCycle * share / sectorsPerSlot_),
      cyclesPerSector_(1 / (sectorsPerCycle * share)),
      credit_(toCycle(kBurstSectors * (1 - share) * cyclesPerSector_)),
      calendar_(kSlots) {}

Cycle Bandwidth::book(Cycle at, uint32_t sectors) {
  const auto first = toCount(toReal(at) * slotsPerCycle_);
  uint64_t from = first;
  for (uint64_t index = first;; ++index) {
    if (index >= fullFrom_ && index < fullUntil_) {
      from = std::min(from, fullFrom_);
      index = fullUntil_;
    }
    Slot& slot = calendar_[index % kSlots];
    if (slot.index != index) slot = {index, 0};
    const uint32_t taken = std::min(sectors, sectorsPerSlot_ - slot.booked);
    slot.booked += taken;
    sectors -= taken;
    if (sectors > 0) continue;
    if (index > first) {
      fullFrom_ = from;
      fullUntil_ = index;
    }
    const double place = toReal(index) * sectorsPerSlot_ + slot.booked - 1;
    return std::max(at + credit_, toCycle(std::max(place, 0.0) * cyclesPerSector_)) - credit_;
  }
}

Cycle Bandwidth::cyclesFor(uint64_t sectors) const {
  return toCycle(std::ceil(static_cast<double>(sectors) * cyclesPerSector_));
}

}  // namespace tilegauge::gpu
