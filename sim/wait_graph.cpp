#include "sim/wait_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace tilegauge::sim {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// Parties at other places than those of the cycle or chain are named too, up to this many.
constexpr size_t kMostBystanders = 8;

struct Walk {
  std::vector<size_t> parties;
  bool isCycle = false;
};

/// Follows the first link that `allows` accepts, until there is none or the walk meets itself.
template <typename Allows>
Walk walkFrom(const Graph& graph, size_t start, Allows allows) {
  Walk walk;
  std::vector<bool> seen(boost::num_vertices(graph));
  for (size_t at = start; !walk.isCycle;) {
    walk.parties.push_back(at);
    seen[at] = true;
    const auto [begin, end] = boost::adjacent_vertices(at, graph);
    const auto next = std::find_if(begin, end, allows);
    if (next == end) break;
    at = *next;
    walk.isCycle = seen[at];
    if (walk.isCycle) walk.parties.erase(walk.parties.begin(), std::ranges::find(walk.parties, at));
  }
  return walk;
}

Walk findWalk(const Graph& graph) {
  std::vector<size_t> componentOf(boost::num_vertices(graph));
  boost::strong_components(graph, componentOf.data());
  std::vector<bool> isAwaited(componentOf.size());
  for (const auto edge : boost::make_iterator_range(boost::edges(graph))) {
    const size_t waiter = boost::source(edge, graph);
    const auto isTied = [&](size_t party) { return componentOf[party] == componentOf[waiter]; };
    if (isTied(boost::target(edge, graph))) return walkFrom(graph, waiter, isTied);
    isAwaited[boost::target(edge, graph)] = true;
  }
  const size_t head = std::ranges::find(isAwaited, false) - isAwaited.begin();
  return walkFrom(graph, head, [](size_t) { return true; });
}

void locate(const WaitGraph::Party& party, Finding& finding) {
  for (size_t i = 0; i < party.locations.size(); ++i) {
    finding.locations.push_back(party.locations[i]);
    if (i == 0) finding.locations.back().note = party.who + " " + party.waiting;
  }
}

}  // namespace

size_t WaitGraph::add(Party party) {
  parties_.push_back(std::move(party));
  return parties_.size() - 1;
}

Finding WaitGraph::explain() const {
  Finding finding = {.rule = "deadlock", .message = "nothing can move"};
  if (parties_.empty()) return finding;
  const Walk walk = findWalk(Graph(links_.begin(), links_.end(), parties_.size()));
  std::vector<const Party*> named;
  for (const size_t index : walk.parties) {
    const Party& party = parties_[index];
    finding.message +=
        fmt::format("{}{} {}", named.empty() ? ": " : "; that needs ", party.who, party.waiting);
    named.push_back(&party);
  }
  if (walk.isCycle) finding.message += fmt::format("; that needs {} again", named.front()->who);
  for (const Party& party : parties_) {
    const bool isNew =
        std::ranges::none_of(named, [&](const Party* other) { return other->locations == party.locations; });
    if (isNew && named.size() < walk.parties.size() + kMostBystanders) named.push_back(&party);
  }
  for (const Party* party : named) locate(*party, finding);
  return finding;
}

}  // namespace tilegauge::sim
