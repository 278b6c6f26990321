#include "isa/ipu/explicit_moves.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "isa/ipu/conflicts.h"
#include "isa/ipu/element_set.h"
#include "isa/ipu/library.h"
#include "isa/ipu/moves.h"
#include "isa/ipu/steps.h"
#include "isa/ipu/wording.h"
#include "isa/pattern/addresses.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::ipu {
namespace {

/// Why a vertex cannot use a field where it lies.
enum class Obstacle : uint8_t { Host, Remote, Broadcast, Scattered, Misaligned, Overlap };

constexpr std::array<std::string_view, 6> kObstacles = {"is on the host", "is on another tile",
                                                        "is a broadcast", "is not contiguous",
                                                        "is not aligned", "overlaps an output"};
constexpr size_t kMostCausesShown = 3;
/// No two temporaries share a vector.
constexpr int32_t kLeastAlignment = 8;

class Survey {
 public:
  Survey(const Graph& graph, const Layouts& layouts) : graph_(graph), layouts_(layouts), walker_(layouts_) {}

  /// The fields after this one have no obstacle, or no longer.
  std::optional<Obstacle> obstacleOf(const Vertex& vertex, size_t field) {
    const View& view = vertex.fields[field];
    if (view.elements.count() == 0) return std::nullopt;
    const auto [start, isDense] = walker_.storageOf(view);
    if (start.tile == kHost) return Obstacle::Host;
    if (start.tile != vertex.tile || (!isDense && leavesTile(view, vertex.tile))) return Obstacle::Remote;
    if (!isDense)
      return Footprint(view.elements).repeatedElement() ? Obstacle::Broadcast : Obstacle::Scattered;
    const Codelet& codelet = graph_.codelets[vertex.codelet];
    const int64_t alignment = codelet.fields[field].alignment;
    if (alignment > 0 && start.offset * layouts_[view.variable].width() % alignment != 0)
      return Obstacle::Misaligned;
    if (codelet.isLibrary && isOverwritten(vertex, field)) return Obstacle::Overlap;
    return std::nullopt;
  }

 private:
  bool leavesTile(const View& view, Tile tile) const {
    const Layout& layout = layouts_[view.variable];
    const Layout::Span* span = nullptr;
    return Footprint(view.elements).anyRun([&](Range run) {
      for (; run.begin < run.end; run.begin = span->end) {
        span = &layout.spanAt(run.begin, span);
        if (span->tile != tile) return true;
      }
      return false;
    });
  }

  bool isOverwritten(const Vertex& vertex, size_t field) const {
    const Codelet& codelet = graph_.codelets[vertex.codelet];
    if (codelet.fields[field].direction != Direction::Input) return false;
    const View& input = vertex.fields[field];
    for (size_t f = field + 1; f < vertex.fields.size(); ++f) {
      const View& output = vertex.fields[f];
      if (codelet.fields[f].direction == Direction::Input || output.variable != input.variable ||
          output.elements.count() == 0)
        continue;
      const bool isInPlace =
          pattern::sameAddresses(input.elements, output.elements) && isElementwise(codelet);
      if (!isInPlace && overlap(input, output)) return true;
    }
    return false;
  }

  const Graph& graph_;
  const Layouts& layouts_;
  ViewWalker walker_;
};

/// The moves around one compute set.
class Staging {
 public:
  explicit Staging(Graph& graph) : graph_(graph) {}

  /// Points the field at a temporary.
  void stage(Vertex& vertex, size_t field, Obstacle obstacle) {
    const Codelet::Field& formal = graph_.codelets[vertex.codelet].fields[field];
    View& view = vertex.fields[field];
    const int32_t alignment = std::max(kLeastAlignment, formal.alignment);
    View* shared = nullptr;
    if (formal.direction == Direction::Input) {
      const auto [entry, isNew] = fetched_.try_emplace(keyOf(vertex.tile, alignment, view));
      shared = &entry->second;
      if (!isNew) {
        view = *shared;
        return;
      }
    }
    Group& group = groupOf(vertex, field, obstacle, alignment);
    Variable& variable = graph_.variables[group.variable];
    const int64_t begin = variable.type.shape[0];
    const int64_t count = view.elements.count();
    variable.type.shape[0] += count;
    variable.mapping.push_back({vertex.tile, begin, begin + count});

    View temporary = {group.variable, {begin, {{count, 1}}}, vertex.location};
    if (formal.direction != Direction::Output) group.before.push_back({view, temporary});
    if (formal.direction != Direction::Input) group.after.push_back({temporary, view});
    if (shared != nullptr) *shared = temporary;
    view = std::move(temporary);
  }

  void addCopyBefore(std::vector<Step>& steps) { addCopy(steps, &Group::before); }
  void addCopyAfter(std::vector<Step>& steps) { addCopy(steps, &Group::after); }

 private:
  /// The fields that move for one cause at one line. They share a variable.
  struct Group {
    std::string cause;
    uint32_t location = 0;
    uint32_t variable = 0;
    std::vector<Copy::Pair> before;
    std::vector<Copy::Pair> after;
  };

  static std::vector<int64_t> keyOf(Tile tile, int32_t alignment, const View& view) {
    const pattern::Strided elements = pattern::canonical(view.elements);
    std::vector<int64_t> key = {tile, alignment, view.variable, elements.offset};
    for (const auto [size, stride] : elements.dimensions) key.insert(key.end(), {size, stride});
    return key;
  }

  Group& groupOf(const Vertex& vertex, size_t field, Obstacle obstacle, int32_t alignment) {
    const Codelet& codelet = graph_.codelets[vertex.codelet];
    const ElementType type = graph_.variables[vertex.fields[field].variable].type.element;
    const auto [entry, isNew] =
        groups_.try_emplace({vertex.location, codelet.name, field, obstacle, type, alignment});
    Group& group = entry->second;
    if (!isNew) return group;
    const std::string name = nameOfField(codelet, field);
    group = {fmt::format("{} {}", name, kObstacles[static_cast<size_t>(obstacle)]), vertex.location,
             static_cast<uint32_t>(graph_.variables.size())};
    graph_.variables.push_back({.name = "the temporary for " + name,
                                .type = {type, {0}},
                                .intervalAlignment = alignment,
                                .location = locationAt(graph_, vertex.location)});
    return group;
  }

  void addCopy(std::vector<Step>& steps, std::vector<Copy::Pair> Group::* side) {
    Copy copy;
    std::vector<std::string> causes;
    for (auto& [key, group] : groups_) {
      if ((group.*side).empty()) continue;
      std::ranges::move(group.*side, std::back_inserter(copy.pairs));
      copy.reasons.push_back({copy.pairs.size(), group.cause, group.location});
      if (causes.size() <= kMostCausesShown && std::ranges::count(causes, group.cause) == 0)
        causes.push_back(group.cause);
    }
    if (causes.empty()) return;
    if (causes.size() > kMostCausesShown) causes.back() = "and more";
    copy.cause = fmt::format("{}", fmt::join(causes, "; "));
    const Location& location = locationAt(graph_, copy.reasons.front().location);
    if (copy.reasons.size() == 1) copy.reasons.clear();
    steps.push_back({std::move(copy), location});
  }

  Graph& graph_;
  std::map<std::tuple<uint32_t, std::string_view, size_t, Obstacle, ElementType, int32_t>, Group> groups_;
  std::map<std::vector<int64_t>, View> fetched_;
};

void rewrite(Graph& graph, Survey& survey, std::vector<Step>& steps) {
  std::vector<Step> result;
  result.reserve(steps.size());
  for (Step& step : steps) {
    forEachBody(step, [&](std::vector<Step>& body) { rewrite(graph, survey, body); });
    Staging staging(graph);
    if (auto* set = std::get_if<ComputeSet>(&step.action)) {
      for (Vertex& vertex : set->vertices) {
        // Outputs come first: an input need not get out of the way of one that moves.
        for (size_t field = vertex.fields.size(); field-- > 0;) {
          if (const auto obstacle = survey.obstacleOf(vertex, field)) staging.stage(vertex, field, *obstacle);
        }
      }
    }
    staging.addCopyBefore(result);
    result.push_back(std::move(step));
    staging.addCopyAfter(result);
  }
  steps = std::move(result);
}

}  // namespace

void makeMovesExplicit(Graph& graph) { makeMovesExplicit(graph, layoutsOf(graph)); }

void makeMovesExplicit(Graph& graph, const Layouts& layouts) {
  Survey survey(graph, layouts);
  rewrite(graph, survey, graph.steps);
}

bool hasImplicitMoves(const Graph& graph, const Layouts& layouts) {
  Survey survey(graph, layouts);
  bool found = false;
  forEachStep(graph.steps, [&](const Step& step) {
    const auto* set = std::get_if<ComputeSet>(&step.action);
    if (set == nullptr) return;
    for (const Vertex& vertex : set->vertices) {
      for (size_t field = 0; field < vertex.fields.size() && !found; ++field)
        found = survey.obstacleOf(vertex, field).has_value();
    }
  });
  return found;
}

}  // namespace tilegauge::ipu
