#include "isa/ptx/analysis/live_ranges.h"

#include <algorithm>

namespace tilegauge::ptx {
namespace {

/// Segments, in increasing order.
struct Occurrences {
  std::vector<uint32_t> readFirst;
  std::vector<uint32_t> overwritten;
};

void extend(LiveRange& range, uint32_t instruction) {
  range.first = std::min(range.first, instruction);
  range.last = std::max(range.last, instruction);
}

void note(std::vector<uint32_t>& segments, uint32_t segment) {
  if (segments.empty() || segments.back() != segment) segments.push_back(segment);
}

std::vector<Occurrences> scan(const Kernel& kernel, const Routine& routine, std::vector<LiveRange>& ranges) {
  std::vector<Occurrences> occurrences(routine.registers.size());
  for (uint32_t segment = routine.firstSegment; segment < routine.endSegment; ++segment) {
    for (uint32_t i = kernel.segments[segment].first; i < kernel.segments[segment].end; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      forEachRead(instruction, [&](uint32_t id) {
        extend(ranges[id], i);
        ranges[id].isRead = true;
        const std::vector<uint32_t>& overwritten = occurrences[id].overwritten;
        if (overwritten.empty() || overwritten.back() != segment) note(occurrences[id].readFirst, segment);
      });
      forEachWritten(instruction, [&](uint32_t id) {
        extend(ranges[id], i);
        if (!instruction.guard) note(occurrences[id].overwritten, segment);
      });
    }
  }
  return occurrences;
}

}  // namespace

LiveRanges findLiveRanges(const Kernel& kernel, const Routine& routine, const std::vector<FlowPlace>& flow) {
  LiveRanges live = {std::vector<LiveRange>(routine.registers.size())};
  const std::vector<Occurrences> occurrences = scan(kernel, routine, live.ranges);
  const uint32_t base = routine.firstSegment;
  std::vector<std::vector<uint32_t>> predecessors(routine.endSegment - base);
  for (uint32_t from = base; from < routine.endSegment; ++from) {
    for (const uint32_t to : kernel.segments[from].successors) predecessors[to - base].push_back(from);
  }

  // Walking back from each register's reads costs the length of its range, not the size of the routine.
  std::vector<uint32_t> lastLive(predecessors.size(), std::numeric_limits<uint32_t>::max());
  for (uint32_t id = 0; id < occurrences.size(); ++id) {
    std::vector<uint32_t> pending = occurrences[id].readFirst;
    live.ranges[id].entersSegment = !pending.empty();
    while (!pending.empty()) {
      const uint32_t segment = pending.back();
      pending.pop_back();
      if (lastLive[segment - base] == id) continue;
      lastLive[segment - base] = id;
      extend(live.ranges[id], kernel.segments[segment].first);
      if (flow[segment].isHeader()) live.intoLoops[segment].push_back(id);
      for (const uint32_t from : predecessors[segment - base]) {
        extend(live.ranges[id], kernel.segments[from].end - 1);
        if (!std::ranges::binary_search(occurrences[id].overwritten, from)) pending.push_back(from);
      }
    }
  }

  for (const auto* values : {&routine.parameters, &routine.results}) {
    for (const Value& value : *values) {
      if (value.isRegister())
        live.ranges[value.id] = {kernel.segments[base].first, kernel.segments[routine.endSegment - 1].end - 1,
                                 true, true};
    }
  }
  return live;
}

}  // namespace tilegauge::ptx
