#include "models/ipu/spec/schedule.h"

#include <algorithm>
#include <utility>

#include "isa/ipu/moves.h"
#include "isa/ipu/steps.h"

namespace tilegauge::ipu {
namespace {

class Scheduler {
 public:
  explicit Scheduler(Schedule& schedule)
      : schedule_(schedule),
        walker_(schedule.layouts),
        meter_(schedule.spec, schedule.layouts),
        tallies_(schedule.parts.size()),
        isInUse_(schedule.spec.tiles) {}

  void run() {
    schedule_.program = addAll(schedule_.graph.steps);
    for (Tile tile = 0; tile < std::ssize(isInUse_); ++tile) {
      if (isInUse_[tile]) schedule_.tiles.push_back(tile);
    }
    for (ScheduledStep& step : schedule_.steps) {
      if (step.bodies.empty() || step.uses.empty()) continue;
      const uint32_t predicate = step.uses.front().part;
      step.traffic = broadcastOf(schedule_.spec, schedule_.partAt(predicate).tile, schedule_.tiles,
                                 schedule_.layouts[schedule_.parts[predicate].variable].width());
    }
  }

 private:
  /// What the present step does with a part.
  struct Tally {
    bool isRead = false;
    int64_t written = 0;
  };

  std::vector<uint32_t> addAll(const std::vector<Step>& steps) {
    std::vector<uint32_t> numbers;
    numbers.reserve(steps.size());
    for (const Step& step : steps) {
      const auto number = static_cast<uint32_t>(schedule_.steps.size());
      numbers.push_back(number);
      schedule_.steps.push_back(scheduled(step));
      forEachBody(step, [&](const std::vector<Step>& body) {
        std::vector<uint32_t> inner = addAll(body);
        schedule_.steps[number].bodies.push_back(std::move(inner));
      });
      schedule_.steps[number].end = schedule_.steps.size();
    }
    return numbers;
  }

  ScheduledStep scheduled(const Step& step) {
    ScheduledStep result{&step};
    if (const auto* set = std::get_if<ComputeSet>(&step.action)) {
      placeVertices(*set, result);
    } else if (const auto* copy = std::get_if<Copy>(&step.action)) {
      result.traffic = meter_.measure(*copy, [&](const Move& move) {
        touch(move.from, Direction::Input, move.elements());
        touch(move.to, Direction::Output, move.elements());
      });
    } else {
      for (const Use& use : usesOf(schedule_.graph, step)) {
        walker_.forEachMove(*use.view, *use.view,
                            [&](const Move& move) { touch(move.to, use.direction, move.elements()); });
      }
    }
    result.uses = takeUses();
    return result;
  }

  void placeVertices(const ComputeSet& set, ScheduledStep& step) {
    step.vertices.reserve(set.vertices.size());
    for (const Vertex& vertex : set.vertices) {
      step.vertices.push_back({&vertex, step.fields.size()});
      isInUse_[vertex.tile] = true;
      for (size_t f = 0; f < vertex.fields.size(); ++f) {
        const View& view = vertex.fields[f];
        const int64_t count = view.elements.count();
        FieldPlace& field = step.fields.emplace_back();
        if (count == 0) continue;
        const Place start = placeOf(schedule_.layouts, view.variable, view.elements.offset);
        const int64_t width = schedule_.layouts[view.variable].width();
        field = {touch(start, schedule_.graph.codelets[vertex.codelet].fields[f].direction, count),
                 static_cast<uint64_t>(start.offset * width), static_cast<uint64_t>(count * width)};
      }
    }
    const auto rankOf = [](const PlacedVertex& placed) {
      return std::pair(placed.vertex->tile, placed.vertex);
    };
    if (!std::ranges::is_sorted(step.vertices, {}, rankOf)) std::ranges::sort(step.vertices, {}, rankOf);
  }

  uint32_t touch(const Place& place, Direction direction, int64_t elements) {
    const uint32_t part = schedule_.firstParts[place.variable] + place.part;
    Tally& tally = tallies_[part];
    if (!tally.isRead && tally.written == 0) {
      touched_.push_back(part);
      if (place.tile != kHost) isInUse_[place.tile] = true;
    }
    tally.isRead |= direction != Direction::Output;
    if (direction != Direction::Input) tally.written += elements;
    return part;
  }

  std::vector<PartUse> takeUses() {
    std::vector<PartUse> uses;
    uses.reserve(touched_.size());
    for (const uint32_t part : touched_) {
      const auto [isRead, written] = std::exchange(tallies_[part], {});
      uses.push_back({part, isRead, written > 0, written >= schedule_.partAt(part).elements});
    }
    touched_.clear();
    return uses;
  }

  Schedule& schedule_;
  ViewWalker walker_;
  TrafficMeter meter_;
  std::vector<Tally> tallies_;
  std::vector<uint32_t> touched_;
  std::vector<bool> isInUse_;
};

}  // namespace

Schedule::Schedule(const Spec& spec, const Graph& graph, Layouts known)
    : spec(spec), graph(graph), layouts(std::move(known)) {
  for (const Variable& variable : std::span(graph.variables).subspan(layouts.size()))
    layouts.emplace_back(variable);
  firstParts.reserve(layouts.size());
  for (uint32_t variable = 0; variable < layouts.size(); ++variable) {
    firstParts.push_back(parts.size());
    for (uint32_t part = 0; part < layouts[variable].parts().size(); ++part)
      parts.push_back({variable, part});
  }
  costs.reserve(graph.codelets.size());
  for (const Codelet& codelet : graph.codelets)
    costs.push_back(codelet.isLibrary ? costOf(spec, codelet)
                                      : VertexCost{.takesAllWorkers = codelet.isMulti});
  Scheduler(*this).run();
}

}  // namespace tilegauge::ipu
