#include "models/gpu/spec/ptxas/schedule.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "models/gpu/spec/ptxas/cost.h"
#include "models/gpu/spec/ptxas/dependences.h"

namespace tilegauge::gpu::ptxas {
namespace {

/// A register is live after nodes [first, end) of its block.
struct LiveRange {
  uint32_t first = 0;
  uint32_t end = 0;
  bool isLiveIn = false;
  bool isLiveOut = false;
  std::vector<uint32_t> readers;
};

using LiveRanges = std::unordered_map<Reg, LiveRange>;

LiveRanges findLiveRanges(Block block) {
  LiveRanges ranges;
  for (uint32_t at = 0; at < block.nodes.size(); ++at) {
    block.nodes[at].forEachInput([&](Reg reg) {
      LiveRange& range = ranges.try_emplace(reg, LiveRange{.isLiveIn = true}).first->second;
      range.end = at;
      if (range.readers.empty() || range.readers.back() != at) range.readers.push_back(at);
    });
    for (Reg reg : block.nodes[at].defs) ranges.try_emplace(reg, LiveRange{.first = at, .end = at});
  }
  for (auto& [reg, range] : ranges) {
    range.isLiveOut = std::ranges::binary_search(block.liveOut, reg);
    if (range.isLiveOut) range.end = block.nodes.size();
  }
  return ranges;
}

/// The registers that are live after each node.
std::vector<int32_t> findPressure(const Body& body, Block block, const LiveRanges& ranges) {
  std::vector<int32_t> pressure(block.nodes.size() + 1);
  for (Reg reg : block.liveOut) pressure[0] += ranges.contains(reg) ? 0 : body.words[reg];
  for (const auto& [reg, range] : ranges) {
    pressure[range.first] += body.words[reg];
    pressure[range.end] -= body.words[reg];
  }
  std::partial_sum(pressure.begin(), pressure.end(), pressure.begin());
  return pressure;
}

void permute(Nodes& nodes, const std::vector<uint32_t>& order) {
  Nodes permuted;
  permuted.reserve(nodes.size());
  for (uint32_t at : order) permuted.push_back(std::move(nodes[at]));
  nodes = std::move(permuted);
}

/// Takes the node that can start soonest and, among equals, the one with the longest path after it.
class ListScheduler {
 public:
  ListScheduler(const Spec& spec, const Body& body, Block block, uint32_t registers)
      : body_(body),
        nodes_(block.nodes),
        registers_(static_cast<int32_t>(registers)),
        successors_(findDependences(spec, nodes_)),
        ranges_(findLiveRanges(block)),
        pressure_(findPressure(body, block, ranges_)),
        states_(nodes_.size()) {
    for (uint32_t at = nodes_.size(); at-- > 0;) {
      State& state = states_[at];
      state.cost = costOf(spec, nodes_[at]);
      state.height = state.cost.latency;
      for (const Dependence& edge : successors_[at]) {
        state.height = std::max(state.height, edge.latency + states_[edge.successor].height);
        ++states_[edge.successor].blockers;
      }
    }
    for (const auto& [reg, range] : ranges_) {
      if (!range.isLiveIn) states_[range.first].growth += body.words[reg];
      creditLastReader(reg, range);
    }
  }

  std::vector<uint32_t> run() {
    std::vector<uint32_t> order;
    for (uint32_t front = 0; front < nodes_.size();) {
      order.push_back(choose(front));
      place(front, order.back());
      while (front < nodes_.size() && states_[front].isPlaced) ++front;
    }
    return order;
  }

 private:
  struct State {
    Cost cost;
    uint64_t height = 0;
    uint64_t readyAt = 0;
    uint32_t blockers = 0;
    /// The registers that it would add to those live, if it came next.
    int32_t growth = 0;
    bool isPlaced = false;
  };

  void creditLastReader(Reg reg, const LiveRange& range) {
    if (!range.isLiveOut && range.readers.size() == 1) states_[range.readers[0]].growth -= body_.words[reg];
  }

  uint64_t startOf(const State& state) const {
    return std::max({clock_, state.readyAt, pipeFree_[static_cast<size_t>(state.cost.pipe)]});
  }

  uint32_t choose(uint32_t front) const {
    // Bounds the quadratic work on very long blocks.
    const size_t window = std::max<size_t>(64, (size_t{1} << 22) / nodes_.size());
    const size_t end = std::min(nodes_.size(), front + window);
    uint32_t best = front;
    uint64_t bestStart = startOf(states_[front]);
    int32_t passedPressure = pressure_[front];
    for (uint32_t at = front + 1; at < end; ++at) {
      const State& state = states_[at];
      if (state.isPlaced) continue;
      if (state.blockers == 0 && (state.growth <= 0 || passedPressure + state.growth <= registers_)) {
        const uint64_t start = startOf(state);
        if (start < bestStart || (start == bestStart && state.height > states_[best].height)) {
          best = at;
          bestStart = start;
        }
      }
      passedPressure = std::max(passedPressure, pressure_[at]);
    }
    return best;
  }

  void place(uint32_t front, uint32_t at) {
    State& state = states_[at];
    const uint64_t start = startOf(state);
    state.isPlaced = true;
    clock_ = start + 1;
    pipeFree_[static_cast<size_t>(state.cost.pipe)] = start + state.cost.busy;
    for (uint32_t passed = front; passed < at; ++passed) pressure_[passed] += state.growth;
    for (const Dependence& edge : successors_[at]) {
      State& successor = states_[edge.successor];
      successor.readyAt = std::max(successor.readyAt, start + edge.latency);
      --successor.blockers;
    }
    nodes_[at].forEachInput([&](Reg reg) {
      LiveRange& range = ranges_[reg];
      const auto reader = std::ranges::lower_bound(range.readers, at);
      if (reader == range.readers.end() || *reader != at) return;
      range.readers.erase(reader);
      creditLastReader(reg, range);
    });
  }

  const Body& body_;
  const Nodes& nodes_;
  int32_t registers_;
  std::vector<std::vector<Dependence>> successors_;
  LiveRanges ranges_;
  /// After each node that is not placed yet, if the rest kept their order.
  std::vector<int32_t> pressure_;
  std::vector<State> states_;
  uint64_t clock_ = 0;
  std::array<uint64_t, kPipes> pipeFree_ = {};
};

}  // namespace

uint32_t peakPressure(const Body& body, Block block) {
  return std::ranges::max(findPressure(body, block, findLiveRanges(block)));
}

void sinkSharedLoads(const Spec& spec, Nodes& nodes) {
  const auto isSharedLoad = [](const Node& node) {
    return node.unit == Unit::Load && node.instruction->memory.space == ptx::Space::Shared;
  };
  if (std::ranges::none_of(nodes, isSharedLoad)) return;
  const std::vector<std::vector<Dependence>> successors = findDependences(spec, nodes);
  std::vector<uint32_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint32_t> places = order;
  for (uint32_t at = nodes.size(); at-- > 0;) {
    if (!isSharedLoad(nodes[at]) || successors[at].empty()) continue;
    places[at] = nodes.size();
    for (const Dependence& edge : successors[at]) places[at] = std::min(places[at], places[edge.successor]);
  }
  std::ranges::sort(order, {}, [&](uint32_t at) { return std::pair(places[at], at); });
  permute(nodes, order);
}

void schedule(const Spec& spec, const Body& body, Block block, uint32_t registers) {
  if (block.nodes.size() > 1) permute(block.nodes, ListScheduler(spec, body, block, registers).run());
}

}  // namespace tilegauge::gpu::ptxas
