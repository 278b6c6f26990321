#include "sim/wait_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <span>

#include "sim/waiters.h"

namespace tilegauge::sim {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// Parties at other places than those of the cycle or chain are named too, up to this many.
constexpr size_t kMostBystanders = 8;

/// For each party, a number that it shares with those that are on a cycle with it.
std::vector<size_t> componentsOf(const Graph& graph) {
  std::vector<size_t> componentOf(boost::num_vertices(graph));
  boost::strong_components(graph, componentOf.data());
  return componentOf;
}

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
  const std::vector<size_t> componentOf = componentsOf(graph);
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

/// The shortest way of at least one link from `start` to a party that `isGoal` accepts. Empty if there is
/// none.
template <typename IsGoal>
std::vector<size_t> wayFrom(const Graph& graph, size_t start, IsGoal isGoal) {
  const size_t none = boost::num_vertices(graph);
  std::vector<size_t> reachedFrom(none, none);
  std::vector<size_t> queue = {start};
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const size_t next : boost::make_iterator_range(boost::adjacent_vertices(queue[i], graph))) {
      if (reachedFrom[next] != none) continue;
      reachedFrom[next] = queue[i];
      queue.push_back(next);
      if (!isGoal(next)) continue;
      std::vector<size_t> way = {next};
      do {
        way.insert(way.begin(), reachedFrom[way.front()]);
      } while (way.front() != start);
      return way;
    }
  }
  return {};
}

struct Cause {
  /// One party that waits for nobody, or a cycle in the order of its links.
  Walk root;
  /// Each waits for the one before it. The last is the victim, unless that is part of the root.
  std::vector<size_t> consequences;
};

Cause findCause(const Graph& graph, size_t victim) {
  const auto isDeadEnd = [&](size_t party) { return boost::out_degree(party, graph) == 0; };
  if (isDeadEnd(victim)) return {{{victim}}};
  std::vector<size_t> way = wayFrom(graph, victim, isDeadEnd);
  if (!way.empty()) return {{{way.back()}}, {way.rbegin() + 1, way.rend()}};

  const std::vector<size_t> componentOf = componentsOf(graph);
  std::vector<bool> isClosed(componentOf.size(), true);
  for (const auto edge : boost::make_iterator_range(boost::edges(graph))) {
    const size_t component = componentOf[boost::source(edge, graph)];
    if (component != componentOf[boost::target(edge, graph)]) isClosed[component] = false;
  }
  const auto isTied = [&](size_t party) -> bool { return isClosed[componentOf[party]]; };
  way = isTied(victim) ? std::vector{victim} : wayFrom(graph, victim, isTied);
  std::vector<size_t> cycle = wayFrom(graph, way.back(), [&](size_t party) { return party == way.back(); });
  cycle.pop_back();
  return {{cycle, true}, {way.rbegin() + 1, way.rend()}};
}

std::string headline(std::span<const WaitGraph::Party> parties, const Cause& cause) {
  constexpr size_t kMostSpelledOut = 2;
  const auto tell = [&](size_t index) { return parties[index].who + " " + parties[index].waiting; };
  const std::vector<size_t>& root = cause.root.parties;
  std::string text = tell(root.front());
  if (cause.root.isCycle) {
    for (size_t i = 1; i < root.size(); ++i)
      text += (i == 1 ? "; it waits for " : ", which waits for ") + parties[root[i]].who;
    return text + (root.size() == 1 ? ", and only it could change that"
                                    : ", which waits for " + parties[root.front()].who);
  }
  const std::vector<size_t>& rest = cause.consequences;
  const size_t told = rest.size() <= kMostSpelledOut + 1 ? rest.size() : kMostSpelledOut - 1;
  for (size_t i = 0; i < told; ++i) text += "; so " + tell(rest[i]);
  if (told < rest.size())
    text += fmt::format("; so, through {} more, {}", rest.size() - told - 1, tell(rest.back()));
  return text;
}

}  // namespace

size_t WaitGraph::add(Party party) {
  parties_.push_back(std::move(party));
  return parties_.size() - 1;
}

Finding WaitGraph::explain() const {
  Finding finding = {.rule = "deadlock", .message = "nothing can move"};
  if (parties_.empty()) return finding;
  const Graph graph(links_.begin(), links_.end(), parties_.size());
  const Walk walk = findWalk(graph);
  finding.waiters = condense(parties_, links_, componentsOf(graph), walk.parties);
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

Finding WaitGraph::explainFor(size_t victim) const {
  const Graph graph(links_.begin(), links_.end(), parties_.size());
  const Cause cause = findCause(graph, victim);
  std::vector<size_t> named = cause.root.parties;
  named.insert(named.end(), cause.consequences.begin(), cause.consequences.end());
  Finding finding = {.rule = "deadlock",
                     .message = headline(parties_, cause),
                     .waiters = condense(parties_, links_, componentsOf(graph), named)};
  std::vector<bool> isNamed(parties_.size());
  for (const size_t index : named) {
    locate(parties_[index], finding);
    isNamed[index] = true;
  }

  // The others go by what they wait for, as many cores of an array do the same.
  std::vector<std::pair<Party, size_t>> groups;
  for (size_t index = 0; index < parties_.size(); ++index) {
    if (isNamed[index] || parties_[index].locations.empty()) continue;
    const auto group = std::ranges::find(groups, parties_[index].waiting,
                                         [](const auto& known) { return known.first.waiting; });
    if (group == groups.end()) {
      groups.emplace_back(parties_[index], 0);
    } else {
      ++group->second;
    }
  }
  size_t untold = 0;
  for (size_t i = kMostBystanders; i < groups.size(); ++i) untold += groups[i].second + 1;
  groups.resize(std::min(groups.size(), kMostBystanders));
  for (auto& [party, alike] : groups) {
    party.who = "meanwhile " + party.who;
    if (alike > 0) party.waiting += fmt::format(", like {} more", alike);
    if (untold > 0 && &party == &groups.back().first)
      party.waiting += fmt::format("; {} more are blocked", untold);
    party.locations.resize(1);
    locate(party, finding);
  }
  return finding;
}

}  // namespace tilegauge::sim
