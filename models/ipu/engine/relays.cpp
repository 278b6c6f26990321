#include "models/ipu/engine/relays.h"

#include <algorithm>
#include <set>
#include <span>

#include "isa/ipu/element_set.h"

namespace tilegauge::ipu {
namespace {

/// Less stays in the cache anyway.
constexpr uint64_t kLeastBytes = 1 << 16;

/// The first and the last step that use a variable.
struct Lifetime {
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;
};

class RelayFinder {
 public:
  explicit RelayFinder(const Schedule& schedule) : schedule_(schedule), lifetimes_(schedule.layouts.size()) {
    for (uint32_t number = 0; number < schedule.steps.size(); ++number) {
      for (const PartUse& use : schedule.steps[number].uses) {
        Lifetime& lifetime = lifetimes_[variableOf(use)];
        lifetime = {std::min(lifetime.first, number), number};
      }
    }
  }

  void search(std::span<const uint32_t> steps, std::map<uint32_t, Relay>& relays) const {
    for (size_t i = 0; i < steps.size(); ++i) {
      const ScheduledStep& step = schedule_.steps[steps[i]];
      for (const std::vector<uint32_t>& body : step.bodies) search(body, relays);
      const auto* copy = std::get_if<Copy>(&step.step->action);
      const auto [exchanged, copied, host] = step.traffic.bytes;
      if (copy == nullptr || exchanged + copied + host < kLeastBytes || i + 1 == steps.size() ||
          schedule_.steps[steps[i + 1]].vertices.empty())
        continue;
      if (const std::set<uint32_t> variables = relayedBy(steps[i], *copy); !variables.empty())
        relays[steps[i]] = relayOf(step, *copy, variables);
    }
  }

 private:
  uint32_t variableOf(const PartUse& use) const { return schedule_.parts[use.part].variable; }

  std::set<uint32_t> relayedBy(uint32_t number, const Copy& copy) const {
    const ScheduledStep& set = schedule_.steps[number + 1];
    // A faulty function may write an input too.
    std::set<uint32_t> written;
    std::set<uint32_t> exposed;
    for (const PlacedVertex& placed : set.vertices) {
      const Codelet& codelet = schedule_.graph.codelets[placed.vertex->codelet];
      for (size_t f = 0; f < codelet.fields.size(); ++f) {
        const bool isWritten = codelet.fields[f].direction != Direction::Input;
        if (isWritten) written.insert(placed.vertex->fields[f].variable);
        if (isWritten || !codelet.isLibrary) exposed.insert(placed.vertex->fields[f].variable);
      }
    }
    std::set<uint32_t> variables;
    for (const auto& [from, to] : copy.pairs) {
      const auto [first, last] = lifetimes_[to.variable];
      if (first == number && last == number + 1 && !written.contains(to.variable) &&
          schedule_.graph.variables[to.variable].kind == Variable::Kind::Plain)
        variables.insert(to.variable);
    }
    std::set<uint32_t> filled;
    for (const PartUse& use : schedule_.steps[number].uses) {
      if (use.isRead || !use.isOverwritten) variables.erase(variableOf(use));
      if (use.isOverwritten) filled.insert(use.part);
    }
    for (const PartUse& use : set.uses) {
      if (!filled.contains(use.part)) variables.erase(variableOf(use));
    }
    for (const auto& [from, to] : copy.pairs) {
      const Range hull = hullOf(to.elements);
      if (hull.begin == hull.end) continue;
      if (exposed.contains(from.variable) || schedule_.layouts[to.variable].spanAt(hull.begin).end < hull.end)
        variables.erase(to.variable);
    }
    return variables;
  }

  Relay relayOf(const ScheduledStep& step, const Copy& copy, const std::set<uint32_t>& variables) const {
    Relay relay = {.variables = {variables.begin(), variables.end()}};
    for (const PartUse& use : step.uses) {
      if (variables.contains(variableOf(use)))
        relay.tiles[schedule_.partAt(use.part).tile].parts.push_back(use.part);
    }
    for (const Copy::Pair& pair : copy.pairs) {
      if (!variables.contains(pair.to.variable) || pair.to.elements.count() == 0) continue;
      relay.tiles[schedule_.layouts[pair.to.variable].spanAt(pair.to.elements.offset).tile].pairs.push_back(
          &pair);
    }
    return relay;
  }

  const Schedule& schedule_;
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

std::map<uint32_t, Relay> relaysOf(const Schedule& schedule) {
  std::map<uint32_t, Relay> relays;
  RelayFinder(schedule).search(schedule.program, relays);
  return relays;
}

}  // namespace tilegauge::ipu
