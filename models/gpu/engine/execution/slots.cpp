#include "models/gpu/engine/execution/slots.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace tilegauge::gpu {
namespace {

using ptx::Action;

/// Whether lanes may wait for it in the middle of a segment, or it reads other lanes' registers.
bool involvesOtherLanes(Action action) {
  return (action >= Action::WarpBarrier && action <= Action::Elect) || action >= Action::Multiply;
}

/// Whether its operands are used after other lanes have run.
bool outlastsSegment(Action action) { return action == Action::Barrier || action == Action::Call; }

std::vector<bool> findTemporaries(const ptx::Kernel& kernel, const ptx::Routine& routine,
                                  const std::vector<ptx::LiveRange>& ranges) {
  std::vector<bool> isTemporary(ranges.size());
  for (uint32_t index = routine.firstSegment; index < routine.endSegment; ++index) {
    const ptx::Segment& segment = kernel.segments[index];
    const auto body = std::span(kernel.instructions).subspan(segment.first, segment.end - segment.first);
    if (std::ranges::any_of(body, involvesOtherLanes, &ptx::Instruction::action)) continue;
    const uint32_t end = segment.end - (outlastsSegment(body.back().action) ? 1 : 0);
    for (const ptx::Instruction& instruction : body) {
      forEachWritten(instruction, [&](uint32_t id) {
        const ptx::LiveRange& range = ranges[id];
        isTemporary[id] = !range.entersSegment && range.first >= segment.first && range.last < end;
      });
    }
  }
  return isTemporary;
}

}  // namespace

uint32_t assignSlots(const ptx::Kernel& kernel, const ptx::Routine& routine,
                     const std::vector<ptx::LiveRange>& ranges, CodeRoutine& out) {
  const std::vector<bool> isTemporary = findTemporaries(kernel, routine, ranges);
  std::vector<uint32_t> order(ranges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t id) { return std::pair(ranges[id].first, id); });
  out.registers.resize(ranges.size());
  uint32_t slots = 0;
  // Linear scan, with a pool of slots for each width.
  const auto scan = [&](Operand::Bank bank) {
    using Lease = std::pair<uint32_t, uint32_t>;
    std::array<std::priority_queue<Lease, std::vector<Lease>, std::greater<>>, 3> leases;
    for (const uint32_t id : order) {
      if (ranges[id].isEmpty() || isTemporary[id] != (bank == Operand::Bank::Temporary)) continue;
      const ptx::Width width = routine.registers[id];
      auto& pool = leases[static_cast<size_t>(width)];
      uint32_t slot = slots;
      if (!pool.empty() && pool.top().first < ranges[id].first) {
        slot = pool.top().second;
        pool.pop();
      } else {
        slots += slotsOf(width);
      }
      pool.emplace(ranges[id].last, slot);
      out.registers[id] = {slot, bank, width};
    }
  };
  scan(Operand::Bank::Register);
  out.slots = slots;
  scan(Operand::Bank::Temporary);
  return slots;
}

}  // namespace tilegauge::gpu
