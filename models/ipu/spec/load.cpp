#include "models/ipu/spec/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "isa/ipu/explicit_moves.h"
#include "isa/ipu/moves.h"
#include "isa/ipu/steps.h"
#include "isa/ipu/wording.h"
#include "isa/pattern/addresses.h"
#include "models/ipu/spec/budget.h"

namespace tilegauge::ipu {
namespace {

/// A copy of such a constant on each tile costs less than the code that fetches it.
constexpr uint64_t kSmallConstantBytes = 64;

void checkTilesExist(const Spec& spec, const Graph& graph, Verdict& verdict) {
  const auto isMissing = [&](Tile tile) { return tile >= static_cast<Tile>(spec.tiles); };
  const auto fail = [&](const std::string& what, Tile tile, const Location& location) {
    report(verdict, {"ipu.tile-mapping",
                     Severity::Error,
                     fmt::format("{} is mapped to tile {}, and {} has tiles 0 to {}", what, tile, spec.name,
                                 spec.tiles - 1),
                     {location}});
  };
  for (const Variable& variable : graph.variables) {
    const auto missing = std::ranges::find_if(variable.mapping, isMissing, &Interval::tile);
    if (missing != variable.mapping.end()) fail(variable.name, missing->tile, variable.location);
  }
  forEachStep(graph.steps, [&](const Step& step) {
    const auto* set = std::get_if<ComputeSet>(&step.action);
    if (set == nullptr) return;
    const auto missing = std::ranges::find_if(set->vertices, isMissing, &Vertex::tile);
    if (missing == set->vertices.end()) return;
    fail("a vertex of " + nameOf(graph.codelets[missing->codelet]), missing->tile,
         locationAt(graph, missing->location));
  });
}

/// The first or the last word of a field, if the field has only some of its bytes.
struct PartialWord {
  uint32_t part = 0;
  uint64_t word = 0;
  const Vertex* vertex = nullptr;
  const View* view = nullptr;
  int64_t position = 0;
};

/// Of the vertices that run beside each other.
std::vector<PartialWord> partialWordsOf(const Schedule& schedule, const ScheduledStep& step) {
  std::vector<PartialWord> words;
  for (const auto& [vertex, firstField] : step.vertices) {
    if (schedule.costs[vertex->codelet].takesAllWorkers) continue;
    for (size_t f = 0; f < vertex->fields.size(); ++f) {
      if (schedule.graph.codelets[vertex->codelet].fields[f].direction == Direction::Input) continue;
      const auto [part, offset, size] = step.fields[firstField + f];
      const View& view = vertex->fields[f];
      if (offset % kWordBytes != 0) words.push_back({part, offset / kWordBytes, vertex, &view, 0});
      if ((offset + size) % kWordBytes != 0)
        words.push_back({part, (offset + size) / kWordBytes, vertex, &view, view.elements.count() - 1});
    }
  }
  return words;
}

void checkSharedWords(const Schedule& schedule, const ScheduledStep& step, Verdict& verdict) {
  std::vector<PartialWord> words = partialWordsOf(schedule, step);
  std::ranges::sort(words, {}, [](const PartialWord& w) {
    return std::tuple(w.part, w.word, w.vertex, w.view, w.position);
  });
  const auto first = std::ranges::adjacent_find(words, [](const PartialWord& a, const PartialWord& b) {
    return a.part == b.part && a.word == b.word && a.vertex != b.vertex;
  });
  if (first == words.end()) return;
  const Graph& graph = schedule.graph;
  const PartialWord& second = first[1];
  const auto elementOf = [](const PartialWord& w) {
    return pattern::addressAt(w.view->elements, w.position);
  };
  report(
      verdict,
      {"data-race",
       Severity::Error,
       fmt::format(
           "{} writes element {} of {}, and {} writes element {} in the same 32-bit word; a narrower store "
           "rewrites its whole word, so one worker can undo the other's",
           describe(graph, *second.vertex), elementOf(second), graph.variables[second.view->variable].name,
           describe(graph, *first->vertex), elementOf(*first)),
       {locationAt(graph, second.vertex->location),
        noted(locationAt(graph, first->vertex->location), "the other worker writes here")}});
}

void warnOfRemoteConstants(const Schedule& schedule, const Step& step, Verdict& verdict) {
  const auto* copy = std::get_if<Copy>(&step.action);
  if (copy == nullptr || copy->cause.empty()) return;
  ViewWalker walker(schedule.layouts);
  std::vector<uint32_t> reported;
  for (const Copy::Pair& pair : copy->pairs) {
    const Variable& constant = schedule.graph.variables[pair.from.variable];
    if (constant.kind != Variable::Kind::Constant || constant.type.bytes() > kSmallConstantBytes) continue;
    walker.forEachMove(pair.from, pair.to, [&](const Move& move) {
      if (move.from.tile == move.to.tile || move.to.tile == kHost ||
          std::ranges::count(reported, move.from.variable) != 0)
        return;
      reported.push_back(move.from.variable);
      report(verdict,
             {"ipu.remote-constant",
              Severity::Warning,
              fmt::format("tile {} fetches the constant {} ({} B) from tile {}; a constant on each tile that "
                          "uses it needs no exchange",
                          move.to.tile, constant.name, constant.type.bytes(), move.from.tile),
              {constant.location, noted(locationAt(schedule.graph, pair.to.location), "fetched for this")}});
    });
  }
}

}  // namespace

LoadedGraph load(const Spec& spec, const Graph& graph) {
  LoadedGraph loaded{graph.verdict};
  Verdict& verdict = loaded.verdict;
  if (verdict.hasError()) return loaded;
  checkSizes(spec, graph, verdict);
  if (verdict.hasError()) return loaded;
  checkTilesExist(spec, graph, verdict);
  Layouts layouts;
  verdict.append(checkGraph(graph, layouts));
  if (verdict.hasError()) return loaded;

  if (hasImplicitMoves(graph, layouts)) {
    auto rewritten = std::make_unique<Graph>(graph);
    makeMovesExplicit(*rewritten, layouts);
    loaded.rewritten = std::move(rewritten);
    checkSizes(spec, *loaded.rewritten, verdict);
    if (verdict.hasError()) return loaded;
  }
  const Schedule& schedule =
      loaded.schedule.emplace(spec, loaded.rewritten ? *loaded.rewritten : graph, std::move(layouts));
  for (const ScheduledStep& step : schedule.steps) {
    checkSharedWords(schedule, step, verdict);
    if (graph.placement.empty()) warnOfRemoteConstants(schedule, *step.step, verdict);
  }
  loaded.memory = planMemory(schedule);
  checkMemory(schedule, loaded.memory, verdict);
  const Executions executions = executionsOf(schedule);
  checkBudget(schedule, executions.fewest, verdict);
  loaded.mayExceedBudget = executions.mayExceedBudget;
  return loaded;
}

}  // namespace tilegauge::ipu
