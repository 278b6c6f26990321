#include "models/gpu/spec/ptxas/pressure.h"

#include <numeric>
#include <unordered_map>

namespace tilegauge::gpu::ptxas {

Pressure findPressure(const Body& body, Block block) {
  Pressure pressure{.after = std::vector<int32_t>(block.nodes.size() + 1)};
  std::vector<LiveRange>& ranges = pressure.ranges;
  std::unordered_map<Reg, size_t> latest;
  for (uint32_t at = 0; at < block.nodes.size(); ++at) {
    const Node& node = block.nodes[at];
    node.forEachInput([&](Reg reg) {
      const auto [entry, isNew] = latest.try_emplace(reg, ranges.size());
      if (isNew) ranges.push_back({.words = body.words[reg], .isLiveIn = true});
      LiveRange& range = ranges[entry->second];
      range.end = at;
      if (range.readers.empty() || range.readers.back() != at) range.readers.push_back(at);
    });
    for (Reg reg : node.defs) {
      // A guarded write adds to the value that is there.
      if (!node.guards.empty() && latest.contains(reg)) continue;
      latest[reg] = ranges.size();
      ranges.push_back({.first = at, .end = at, .words = body.words[reg]});
    }
  }

  for (Reg reg : block.liveOut) {
    if (const auto entry = latest.find(reg); entry != latest.end()) {
      ranges[entry->second].isLiveOut = true;
      ranges[entry->second].end = block.nodes.size();
    } else {
      pressure.after[0] += body.words[reg];
    }
  }
  for (const LiveRange& range : ranges) {
    pressure.after[range.first] += range.words;
    pressure.after[range.end] -= range.words;
  }
  std::partial_sum(pressure.after.begin(), pressure.after.end(), pressure.after.begin());
  return pressure;
}

}  // namespace tilegauge::gpu::ptxas
