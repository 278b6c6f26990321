#include <algorithm>
#include <numeric>
#include <utility>

#include "models/gpu/spec/ptxas/dependences.h"
#include "models/gpu/spec/ptxas/schedule.h"

namespace tilegauge::gpu::ptxas {
namespace {

bool isSharedLoad(const Node& node) {
  return node.unit == Unit::Load && node.instruction->memory.space == ptx::Space::Shared;
}

/// Moves each shared load down to its first use.
void sinkLoads(const Spec& spec, Nodes& nodes) {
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

/// Moves all uses of each shared load up to it, with whatever they depend on. In a stencil, this lets the sum
/// that needs a value late run ahead of the one that needs it early.
class UseGatherer {
 public:
  UseGatherer(const Spec& spec, const Nodes& nodes) : nodes_(nodes), states_(nodes.size()) {
    const std::vector<std::vector<Dependence>> successors = findDependences(spec, nodes);
    for (uint32_t at = 0; at < nodes.size(); ++at) {
      for (const Dependence& edge : successors[at]) {
        State& successor = states_[edge.successor];
        states_[at].successors.push_back(edge.successor);
        successor.predecessors.push_back(at);
        ++successor.blockers;
        if (edge.latency == 0 || !isSharedLoad(nodes[at])) continue;
        states_[at].uses.push_back(edge.successor);
        successor.usesLoad = true;
      }
    }
  }

  std::vector<uint32_t> run() && {
    size_t gathered = 0;
    for (uint32_t at = 0; at < nodes_.size(); ++at) {
      pull(at);
      for (; gathered < order_.size(); ++gathered) {
        for (uint32_t use : states_[order_[gathered]].uses) pull(use);
      }
    }
    return std::move(order_);
  }

 private:
  struct State {
    std::vector<uint32_t> predecessors;
    std::vector<uint32_t> successors;
    std::vector<uint32_t> uses;
    uint32_t blockers = 0;
    bool usesLoad = false;
    bool isPulled = false;
    bool isPlaced = false;
  };

  void pull(uint32_t target) {
    std::vector<uint32_t> needed;
    const auto need = [&](uint32_t at) {
      if (!states_[at].isPlaced && !std::exchange(states_[at].isPulled, true)) needed.push_back(at);
    };
    need(target);
    for (size_t i = 0; i < needed.size();) std::ranges::for_each(states_[needed[i++]].predecessors, need);
    std::ranges::sort(needed);
    for (uint32_t at : needed) place(at);
  }

  void place(uint32_t first) {
    for (std::vector<uint32_t> ready = {first}; !ready.empty();) {
      const uint32_t at = ready.back();
      ready.pop_back();
      if (std::exchange(states_[at].isPlaced, true)) continue;
      order_.push_back(at);
      for (uint32_t next : states_[at].successors) {
        if (--states_[next].blockers == 0 && states_[next].usesLoad) ready.push_back(next);
      }
    }
  }

  const Nodes& nodes_;
  std::vector<State> states_;
  std::vector<uint32_t> order_;
};

}  // namespace

uint32_t compact(const Spec& spec, const Body& body, Block block) {
  if (std::ranges::none_of(block.nodes, isSharedLoad)) return findPressure(body, block).peak();
  sinkLoads(spec, block.nodes);
  const uint32_t sunk = findPressure(body, block).peak();

  Nodes gathered = block.nodes;
  permute(gathered, UseGatherer(spec, gathered).run());
  const uint32_t peak = findPressure(body, {gathered, block.liveOut}).peak();
  if (peak >= sunk) return sunk;
  block.nodes = std::move(gathered);
  return peak;
}

}  // namespace tilegauge::gpu::ptxas
