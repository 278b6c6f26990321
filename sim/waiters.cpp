#include "sim/waiters.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <string>
#include <tuple>

namespace tilegauge::sim {
namespace {

using Party = WaitGraph::Party;

/// Of a longer chain, the middle shares one waiter.
constexpr size_t kMostNamed = 16;

/// The parties of one waiter.
struct Members {
  std::vector<size_t> parties;
  /// Where they have nothing in common, what is said in place of the first one's wait.
  const char* summary = nullptr;
};

/// Its statement or, where that was compiled from one, the line of the source. Places with a note are
/// others'.
Location placeOf(const Party& party) {
  if (party.locations.empty()) return {};
  const auto others = std::find_if(party.locations.begin() + 1, party.locations.end(),
                                   [](const Location& place) { return !place.note.empty(); });
  const Location& place = *(others - 1);
  return {place.file, place.line, place.column};
}

std::vector<Members> splitChain(std::span<const size_t> named) {
  const size_t middle = named.size() > kMostNamed ? named.size() - kMostNamed + 1 : 0;
  std::vector<Members> waiters;
  for (size_t i = 0; i < named.size(); i += waiters.back().parties.size()) {
    const bool isMiddle = middle != 0 && i == kMostNamed / 2;
    const auto own = named.subspan(i, isMiddle ? middle : 1);
    waiters.push_back({{own.begin(), own.end()}, isMiddle ? "each waits for its neighbour" : nullptr});
  }
  return waiters;
}

std::vector<Members> groupAlike(std::span<const Party> parties, std::span<const size_t> rest, bool byWait) {
  std::vector<Members> groups;
  std::map<std::pair<std::string, std::string>, size_t> numbers;
  for (const size_t index : rest) {
    const Party& party = parties[index];
    const auto [known, isNew] =
        numbers.try_emplace({toString(placeOf(party)), byWait ? party.waiting : ""}, groups.size());
    if (isNew) groups.emplace_back();
    groups[known->second].parties.push_back(index);
  }
  return groups;
}

std::vector<Members> partition(std::span<const Party> parties, std::span<const size_t> named) {
  std::vector<Members> waiters = splitChain(named);
  const std::set<size_t> isNamed(named.begin(), named.end());
  std::vector<size_t> rest;
  for (size_t index = 0; index < parties.size(); ++index) {
    if (!isNamed.contains(index)) rest.push_back(index);
  }
  std::vector<Members> groups = groupAlike(parties, rest, true);
  if (waiters.size() + groups.size() > kMostWaiters) groups = groupAlike(parties, rest, false);
  for (Members& group : groups) {
    if (waiters.size() < kMostWaiters) {
      waiters.push_back(std::move(group));
      continue;
    }
    Members& last = waiters.back();
    last.parties.insert(last.parties.end(), group.parties.begin(), group.parties.end());
    last.summary = "blocked at other places";
  }
  return waiters;
}

Waiter describe(std::span<const Party> parties, const Members& members) {
  const Party& first = parties[members.parties.front()];
  const size_t count = members.parties.size();
  if (members.summary != nullptr) return {fmt::format("{} more", count), members.summary};
  return {count == 1 ? first.who : fmt::format("{}, and {} more at this place", first.who, count - 1),
          first.waiting, placeOf(first)};
}

}  // namespace

std::vector<Waiter> condense(std::span<const Party> parties, std::span<const std::pair<size_t, size_t>> links,
                             std::span<const size_t> componentOf, std::span<const size_t> named) {
  std::vector<Waiter> waiters;
  std::vector<size_t> waiterOf(parties.size());
  for (const Members& members : partition(parties, named)) {
    for (const size_t party : members.parties) waiterOf[party] = waiters.size();
    waiters.push_back(describe(parties, members));
  }

  // Merging can close a cycle that the parties do not have. So the links of true cycles go in first, then
  // those of the named parties, and a link that would close another is left out.
  std::set<std::pair<size_t, size_t>> tied;
  std::set<std::tuple<size_t, size_t, size_t>> loose;
  for (const auto& [party, holder] : links) {
    const size_t from = waiterOf[party];
    const size_t to = waiterOf[holder];
    if (componentOf[party] == componentOf[holder]) {
      tied.emplace(from, to);
    } else if (from != to) {
      loose.emplace(std::max(from, to), from, to);
    }
  }
  std::vector<std::bitset<kMostWaiters>> reaches(waiters.size());
  for (size_t i = 0; i < waiters.size(); ++i) reaches[i].set(i);
  const auto link = [&](size_t from, size_t to) {
    if (std::ranges::count(waiters[from].waitsFor, to) == 0) waiters[from].waitsFor.push_back(to);
    for (auto& reached : reaches) {
      if (reached[from]) reached |= reaches[to];
    }
  };
  for (const auto& [from, to] : tied) link(from, to);
  for (const auto& [later, from, to] : loose) {
    if (!reaches[to][from]) link(from, to);
  }
  for (Waiter& waiter : waiters) std::ranges::sort(waiter.waitsFor);
  return waiters;
}

}  // namespace tilegauge::sim
