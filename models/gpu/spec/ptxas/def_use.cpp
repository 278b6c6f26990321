#include "models/gpu/spec/ptxas/def_use.h"

#include <algorithm>

namespace tilegauge::gpu::ptxas {

DefUse::DefUse(Body& body) : writers(body.words.size()), readers(body.words.size()) {
  for (uint32_t segment = 0; segment < body.segments.size(); ++segment) {
    for (Node& node : body.segments[segment]) {
      const auto position = static_cast<uint32_t>(nodes.size());
      node.forEachInput([&](Reg reg) { readers[reg].push_back(position); });
      for (Reg reg : node.defs) writers[reg].push_back(position);
      nodes.push_back(&node);
      segmentOf.push_back(segment);
    }
  }
}

bool DefUse::anyBetween(const Positions& positions, uint32_t after, uint32_t before) {
  const auto next = std::ranges::upper_bound(positions, after);
  return next != positions.end() && *next < before;
}

}  // namespace tilegauge::gpu::ptxas
