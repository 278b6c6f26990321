// The rules that need no machine.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "isa/ipu/conflicts.h"
#include "isa/ipu/element_set.h"
#include "isa/ipu/explicit_moves.h"
#include "isa/ipu/layout.h"
#include "isa/ipu/moves.h"
#include "isa/ipu/steps.h"
#include "isa/ipu/wording.h"
#include "isa/pattern/addresses.h"

namespace tilegauge::ipu {
namespace {

constexpr size_t kMostGapsShown = 4;
/// One bank of a tile's memory.
constexpr int32_t kMostAlignment = 16384;

std::string listOf(const std::vector<Range>& gaps) {
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(gaps.size(), kMostGapsShown); ++i)
    words.push_back(fmt::format("[{}, {})", gaps[i].begin, gaps[i].end));
  if (gaps.size() > words.size()) words.push_back(fmt::format("and {} more", gaps.size() - words.size()));
  return fmt::format("{}", fmt::join(words, ", "));
}

class Checker {
 public:
  Checker(const Graph& graph, Layouts& layouts) : graph_(graph), layouts_(layouts) {}

  Verdict run() && {
    for (const Variable& variable : graph_.variables) checkDeclaration(variable);
    for (const Codelet& codelet : graph_.codelets) checkAlignments(codelet);
    if (verdict_.hasError()) return std::move(verdict_);
    layouts_ = layoutsOf(graph_);
    gaps_.reserve(layouts_.size());
    for (size_t i = 0; i < layouts_.size(); ++i) gaps_.push_back(gapsOf(graph_.variables[i], layouts_[i]));
    forEachStep(graph_.steps, [&](const Step& step) { checkStep(step); });
    return std::move(verdict_);
  }

 private:
  /// Returns false, for a check that has failed.
  bool fail(std::string rule, std::string message, std::vector<Location> locations) {
    report(verdict_, {std::move(rule), Severity::Error, std::move(message), std::move(locations)});
    return false;
  }

  void checkDeclaration(const Variable& variable) {
    if (variable.type.elements() > kMostElements) {
      throw Unsupported(variable.location,
                        fmt::format("{} is {}, and a variable may have {} elements", variable.name,
                                    toString(variable.type), kMostElements));
    }
    const auto elements = static_cast<int64_t>(variable.type.elements());
    const uint64_t given = variable.data ? variable.data->size() : 0;
    if (variable.kind == Variable::Kind::Constant && given != variable.type.bytes()) {
      fail("invalid-ir",
           fmt::format("{} has {} of data, where {} needs {}", variable.name, counted(given, "byte"),
                       toString(variable.type), variable.type.bytes()),
           {variable.location});
    }
    const auto wrong = std::ranges::find_if(variable.mapping, [&](const Interval& interval) {
      return interval.tile < 0 || interval.begin < 0 || interval.end < interval.begin ||
             interval.end > elements;
    });
    if (wrong == variable.mapping.end()) return;
    fail("ipu.tile-mapping",
         wrong->tile < 0
             ? fmt::format("{} is mapped to tile {}, and tiles count from 0", variable.name, wrong->tile)
             : fmt::format("{} has {}, so [{}, {}) is no interval of it", variable.name,
                           counted(elements, "element"), wrong->begin, wrong->end),
         {variable.location});
  }

  void checkAlignments(const Codelet& codelet) {
    for (size_t f = 0; f < codelet.fields.size(); ++f) {
      const int32_t alignment = codelet.fields[f].alignment;
      if (alignment == 0 ||
          (alignment <= kMostAlignment && alignment > 0 && std::has_single_bit<uint32_t>(alignment)))
        continue;
      fail("misaligned",
           fmt::format("{} needs an alignment of {} bytes, where a tile offers the powers of two up to {}",
                       nameOfField(codelet, f), alignment, kMostAlignment),
           {codelet.location});
    }
  }

  /// The elements that have no tile. Reports the first that have two.
  std::vector<Range> gapsOf(const Variable& variable, const Layout& layout) {
    std::vector<Range> gaps;
    Layout::Span furthest;
    for (const Layout::Span& span : layout.spans()) {
      if (span.begin > furthest.end) gaps.push_back({furthest.end, span.begin});
      if (span.begin < furthest.end) {
        isMappedTwice_ = true;
        fail("ipu.tile-mapping",
             fmt::format("both tile {} and tile {} are given {}, where an element needs exactly one tile",
                         furthest.tile, span.tile,
                         describeElements(variable, span.begin, std::min(span.end, furthest.end))),
             {variable.location});
        return {};
      }
      furthest = span;
    }
    const auto elements = static_cast<int64_t>(variable.type.elements());
    if (furthest.end < elements) gaps.push_back({furthest.end, elements});
    return gaps;
  }

  void checkStep(const Step& step) {
    if (const auto* set = std::get_if<ComputeSet>(&step.action)) {
      if (!std::ranges::all_of(set->vertices, [&](const Vertex& vertex) { return checkVertex(vertex); }))
        return;
    }
    const std::vector<Use> uses = usesOf(graph_, step);
    const bool writesValues = !std::holds_alternative<WriteUndef>(step.action);
    bool isSound = true;
    bool isMapped = !isMappedTwice_;
    for (const Use& use : uses) {
      if (use.view->elements.count() == 0) continue;
      if (!checkBounds(step, use)) return;
      isMapped &= checkMapped(step, use);
      if (use.direction != Direction::Input) isSound &= checkWritable(step, use);
    }
    if (isSound && writesValues) checkConflicts(graph_, step, uses, verdict_);
    if (const auto* copy = std::get_if<Copy>(&step.action)) {
      for (const Copy::Pair& pair : copy->pairs)
        checkShape(pair.to, pair.from.elements.count(), widthOf(pair.from), "the target of a copy",
                   step.location);
    } else if (const auto* count = std::get_if<CycleCount>(&step.action)) {
      for (const View& view : count->views) {
        if (checkShape(view, 2, kWordBytes, "a cycle count", step.location) && isMapped)
          checkOnOneTile(step, view);
      }
    } else if (uses.size() == 1 && uses[0].direction == Direction::Input &&
               !std::holds_alternative<ComputeSet>(step.action)) {
      checkShape(*uses[0].view, 1, widthOf(*uses[0].view), "a predicate", step.location);
    }
  }

  int64_t widthOf(const View& view) const { return layouts_[view.variable].width(); }

  bool hasShape(const View& view, int64_t count, int64_t width) const {
    return view.elements.count() == count && widthOf(view) == width;
  }

  bool checkShape(const View& view, int64_t count, int64_t width, std::string_view what,
                  const Location& where) {
    return hasShape(view, count, width) ||
           fail("invalid-ir",
                fmt::format("{} has {} of {} bits, where {} of {} bits are needed", what,
                            counted(view.elements.count(), "element"), 8 * widthOf(view), count, 8 * width),
                {where});
  }

  bool checkVertex(const Vertex& vertex) {
    const Codelet& codelet = graph_.codelets[vertex.codelet];
    const Location& where = locationAt(graph_, vertex.location);
    if (vertex.tile < 0) {
      return fail("ipu.tile-mapping", fmt::format("{}: tiles count from 0", describe(graph_, vertex)),
                  {where});
    }
    if (vertex.fields.size() != codelet.fields.size()) {
      return fail("invalid-ir",
                  fmt::format("{} for the {} of {}", counted(vertex.fields.size(), "view"),
                              counted(codelet.fields.size(), "field"), nameOf(codelet)),
                  {where});
    }
    for (size_t f = 0; f < vertex.fields.size(); ++f) {
      const TensorType& type = codelet.fields[f].type;
      const auto count = static_cast<int64_t>(type.elements());
      const auto width = static_cast<int64_t>(bytesOf(type.element));
      if (!hasShape(vertex.fields[f], count, width))
        return checkShape(vertex.fields[f], count, width, nameOfField(codelet, f), where);
    }
    return true;
  }

  void checkOnOneTile(const Step& step, const View& view) {
    const Tile low = placeOf(layouts_, view.variable, view.elements.offset).tile;
    const Tile high = placeOf(layouts_, view.variable, pattern::addressAt(view.elements, 1)).tile;
    if (low == high && low != kHost) return;
    fail("ipu.tile-mapping", "the two words of a cycle count are not on one tile",
         {step.location, viewAt(view)});
  }

  Location viewAt(const View& view) const {
    return noted(locationAt(graph_, view.location), "the view is made here");
  }

  bool checkBounds(const Step& step, const Use& use) {
    const Variable& variable = graph_.variables[use.view->variable];
    const auto [lowest, highest] = *pattern::extentOf(use.view->elements);
    const bool isInside = lowest >= 0 && highest < static_cast<int64_t>(variable.type.elements());
    if (isInside && use.view->elements.count() <= kMostElements) return true;
    const Party party = partyOf(graph_, step, use);
    if (isInside)
      throw Unsupported(party.location, fmt::format("a view may have {} elements", kMostElements));
    return fail(
        "out-of-bounds",
        fmt::format("{} {} a view that reaches element {} of {}, which has {}", party.name, verbOf(use),
                    lowest < 0 ? lowest : highest, variable.name, variable.type.elements()),
        {party.location, viewAt(*use.view)});
  }

  static std::string_view verbOf(const Use& use) {
    return use.direction == Direction::Input ? "reads" : "writes";
  }

  bool checkMapped(const Step& step, const Use& use) {
    const std::vector<Range>& gaps = gaps_[use.view->variable];
    if (gaps.empty()) return true;
    Range used;
    const bool isInAGap = Footprint(use.view->elements).anyRun([&](Range run) {
      const auto gap = std::ranges::upper_bound(gaps, run.begin, {}, &Range::end);
      if (gap == gaps.end()) return false;
      used = {std::max(run.begin, gap->begin), std::min(run.end, gap->end)};
      return used.begin < used.end;
    });
    if (!isInAGap) return true;
    if (std::ranges::count(unmapped_, use.view->variable) != 0) return false;
    unmapped_.push_back(use.view->variable);
    const Variable& variable = graph_.variables[use.view->variable];
    const Party party = partyOf(graph_, step, use);
    return fail("ipu.tile-mapping",
                fmt::format("{} has no tile for {}, and {} {} {}", variable.name, listOf(gaps), party.name,
                            verbOf(use), describeElements(variable, used.begin, used.end)),
                {variable.location, noted(party.location, "used here")});
  }

  bool checkWritable(const Step& step, const Use& use) {
    const Variable& variable = graph_.variables[use.view->variable];
    if (variable.kind == Variable::Kind::Constant) {
      const Party party = partyOf(graph_, step, use);
      return fail(
          "ipu.aliased-write",
          fmt::format("{} writes {}, which is a constant; copy it to a variable first", party.name,
                      variable.name),
          {party.location, noted(variable.location, "the constant is declared here"), viewAt(*use.view)});
    }
    const std::optional<int64_t> twice = Footprint(use.view->elements).repeatedElement();
    if (!twice) return true;
    const Party party = partyOf(graph_, step, use);
    return fail(
        "ipu.aliased-write",
        fmt::format(
            "{} writes a view that repeats {} ({}); each element that is written needs storage of its "
            "own, as a fill gives it",
            party.name, describeElements(variable, *twice, *twice + 1),
            pattern::sizesAndStrides(use.view->elements.dimensions)),
        {party.location, viewAt(*use.view)});
  }

  const Graph& graph_;
  Layouts& layouts_;
  std::vector<std::vector<Range>> gaps_;
  /// The variables whose gaps have been reported.
  std::vector<uint32_t> unmapped_;
  bool isMappedTwice_ = false;
  Verdict verdict_;
};

}  // namespace

Verdict checkGraph(const Graph& graph, Layouts& layouts) { return Checker(graph, layouts).run(); }

Verdict checkGraph(const Graph& graph) {
  Layouts layouts;
  return checkGraph(graph, layouts);
}

}  // namespace tilegauge::ipu
