#include "models/aie/engine/deadlock.h"

#include <map>
#include <stdexcept>

#include "sim/wait_graph.h"

namespace tilegauge::aie {
namespace {

/// The waits of all that the victim depends on, the nearest first.
struct Closure {
  std::vector<const Unit*> units;
  std::vector<Wait> waits;
  std::map<const Unit*, size_t> indices;
};

/// Empty if one of them can move.
std::optional<Closure> closureOf(const Unit& victim, const Outlook& outlook) {
  Closure closure = {.units = {&victim}, .indices = {{&victim, 0}}};
  while (closure.waits.size() < closure.units.size()) {
    std::optional<Wait> wait = closure.units[closure.waits.size()]->wait(outlook);
    if (!wait) return std::nullopt;
    for (const Unit* helper : wait->helpers) {
      if (closure.indices.try_emplace(helper, closure.units.size()).second) closure.units.push_back(helper);
    }
    closure.waits.push_back(std::move(*wait));
  }
  return closure;
}

}  // namespace

bool isStuck(const Unit& victim, const Outlook& outlook) { return closureOf(victim, outlook).has_value(); }

Finding explainDeadlock(const Unit& victim, std::span<const Unit* const> bystanders, const Outlook& outlook) {
  const std::optional<Closure> closure = closureOf(victim, outlook);
  if (!closure) throw std::logic_error("a unit that can move was not woken");
  sim::WaitGraph graph;
  for (size_t i = 0; i < closure->units.size(); ++i) {
    const Wait& wait = closure->waits[i];
    graph.add({closure->units[i]->name(), wait.what, wait.locations});
    for (const Unit* helper : wait.helpers) graph.link(i, closure->indices.at(helper));
  }
  for (const Unit* unit : bystanders) {
    if (closure->indices.contains(unit)) continue;
    if (const std::optional<Wait> wait = unit->wait(outlook))
      graph.add({unit->name(), wait->what, wait->locations});
  }
  return graph.explainFor(0);
}

}  // namespace tilegauge::aie
