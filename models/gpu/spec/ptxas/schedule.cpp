#include "models/gpu/spec/ptxas/schedule.h"

#include <algorithm>
#include <array>

#include "models/gpu/spec/ptxas/cost.h"
#include "models/gpu/spec/ptxas/dependences.h"

namespace tilegauge::gpu::ptxas {
namespace {

/// Takes the node that can start soonest and, among equals, the one with the longest path after it.
class ListScheduler {
 public:
  ListScheduler(const Spec& spec, const Body& body, Block block, uint32_t registers)
      : nodes_(block.nodes),
        registers_(static_cast<int32_t>(registers)),
        successors_(findDependences(spec, nodes_)),
        pressure_(findPressure(body, block)),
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
    for (LiveRange& range : pressure_.ranges) {
      if (!range.isLiveIn) states_[range.first].growth += range.words;
      for (uint32_t reader : range.readers) states_[reader].reads.push_back(&range);
      creditLastReader(range);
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
    std::vector<LiveRange*> reads;
  };

  void creditLastReader(const LiveRange& range) {
    if (!range.isLiveOut && range.readers.size() == 1) states_[range.readers[0]].growth -= range.words;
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
    int32_t passedPressure = pressure_.after[front];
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
      passedPressure = std::max(passedPressure, pressure_.after[at]);
    }
    return best;
  }

  void place(uint32_t front, uint32_t at) {
    State& state = states_[at];
    const uint64_t start = startOf(state);
    state.isPlaced = true;
    clock_ = start + 1;
    pipeFree_[static_cast<size_t>(state.cost.pipe)] = start + state.cost.busy;
    for (uint32_t passed = front; passed < at; ++passed) pressure_.after[passed] += state.growth;
    for (const Dependence& edge : successors_[at]) {
      State& successor = states_[edge.successor];
      successor.readyAt = std::max(successor.readyAt, start + edge.latency);
      --successor.blockers;
    }
    for (LiveRange* range : state.reads) {
      range->readers.erase(std::ranges::lower_bound(range->readers, at));
      creditLastReader(*range);
    }
  }

  const Nodes& nodes_;
  int32_t registers_;
  std::vector<std::vector<Dependence>> successors_;

  /// Kept true of the nodes that are not placed yet, if they keep their order.
  Pressure pressure_;
  std::vector<State> states_;
  uint64_t clock_ = 0;
  std::array<uint64_t, kPipes> pipeFree_ = {};
};

}  // namespace

void schedule(const Spec& spec, const Body& body, Block block, uint32_t registers) {
  if (block.nodes.size() > 1) permute(block.nodes, ListScheduler(spec, body, block, registers).run());
}

}  // namespace tilegauge::gpu::ptxas
