#include "compiler-bridge/aie/amdaie/rings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <map>
#include <set>

#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {

std::vector<RingStep> stepsOf(const amdaie::Ring& ring, size_t locks) {
  std::vector<RingStep> steps;
  for (const int64_t start : pattern::addressesOf(ring.starts))
    steps.push_back({{start, ring.each.dimensions}});
  steps.front().acquire = locks;
  steps.back().release = locks;
  return steps;
}

std::optional<std::vector<RingStep>> cutAtParts(const amdaie::Ring& single,
                                                std::span<const pattern::Extent> parts) {
  const pattern::Strided whole{single.starts.offset, single.each.dimensions};
  if (single.starts.count() > 1 || !pattern::isContiguous(whole)) return std::nullopt;
  const int64_t end = pattern::plus(whole.offset, whole.count());
  std::map<int64_t, size_t> starts;
  std::map<int64_t, size_t> ends;
  std::set<int64_t> cuts{end};
  for (const auto [number, part] : llvm::enumerate(parts)) {
    if (part.lowest < whole.offset || part.highest >= end) return std::nullopt;
    if (!starts.emplace(part.lowest, number).second) return std::nullopt;
    if (!ends.emplace(part.highest + 1, number).second) return std::nullopt;
    cuts.insert({part.lowest, part.highest + 1});
  }
  // What lies outside all parts is guarded by no lock.
  if (!starts.contains(whole.offset) || !ends.contains(end)) return std::nullopt;
  std::vector<RingStep> steps;
  for (const auto [from, to] : llvm::zip(cuts, llvm::drop_begin(cuts))) {
    RingStep& step = steps.emplace_back(RingStep{{from, {{to - from, 1}}}});
    if (starts.contains(from)) step.acquire = starts[from];
    if (ends.contains(to)) step.release = ends[to];
  }
  return steps;
}

bool assignChannels(std::span<ChannelDemand> demands, aie::TileKind kind, const aie::Spec& spec) {
  const int32_t pools = kind == aie::TileKind::Memory ? 2 : 1;
  std::array<int64_t, 2> used{};
  std::set<std::pair<aie::Direction, int32_t>> taken;
  const auto take = [&](ChannelDemand& demand, int32_t channel) {
    demand.channel = channel;
    taken.emplace(demand.direction, channel);
    used[channel % pools] += demand.descriptors;
  };
  llvm::SmallVector<ChannelDemand*> open;
  for (ChannelDemand& demand : demands) {
    if (demand.channel) {
      take(demand, *demand.channel);
    } else {
      open.push_back(&demand);
    }
  }
  std::ranges::sort(open, {}, [](const ChannelDemand* each) { return std::pair(-each->descriptors, each); });
  bool fits = true;
  for (ChannelDemand* demand : open) {
    std::optional<int32_t> best;
    for (int32_t channel = 0; channel < spec.of(kind).channels; ++channel) {
      if (taken.contains({demand->direction, channel})) continue;
      if (!best || used[channel % pools] < used[*best % pools]) best = channel;
    }
    if (best) take(*demand, *best);
    fits &= best.has_value();
  }
  return fits && std::max(used[0], used[1]) <= spec.of(kind).descriptors / pools;
}

}  // namespace tilegauge::compiler
