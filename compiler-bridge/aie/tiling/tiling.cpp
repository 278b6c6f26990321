#include "compiler-bridge/aie/tiling/tiling.h"

#include <numeric>

#include "compiler-bridge/aie/tiling/array.h"
#include "compiler-bridge/aie/tiling/cost.h"
#include "compiler-bridge/aie/tiling/streams.h"
#include "isa/pattern/rewrite.h"

namespace tilegauge::compiler {
namespace {

/// A memory tile has six channels in, and the switches four links south.
constexpr int64_t kMostRows = 4;
constexpr int64_t kMostLanes = 32;
constexpr int64_t kFewestLanes = 4;

Value variableOf(const Index& unknown) { return unknown.terms().front().atom->variable; }

/// Whether the code would be the same if `inner` ran on through all of `outer`.
bool walkAsOne(ElementCode& code, const Index& outer, const Index& inner) {
  if (!variableOf(outer).use_empty() || !variableOf(inner).use_empty()) return false;
  return llvm::all_of(code.accesses(), [&](const ElementCode::Access& access) {
    const int64_t stride = access.position.factorOf(inner);
    const Values others = variablesOf(access.position - (outer * (inner.max() + 1) + inner) * stride);
    return !llvm::is_contained(others, variableOf(outer)) && !llvm::is_contained(others, variableOf(inner));
  });
}

SmallVector<Axis> axesOf(ElementCode& code, const Indices& unknowns) {
  const auto name = [&] { return code.newName(code.builder().getI32Type()); };
  SmallVector<Axis> axes;
  const Index* previous = nullptr;
  for (const Index& unknown : unknowns) {
    if (unknown.terms().empty()) continue;
    if (!previous || !walkAsOne(code, *previous, unknown)) axes.push_back({1, {}, name(), name()});
    axes.back().extent *= unknown.max() + 1;
    axes.back().coordinate = variableOf(unknown);
    previous = &unknown;
  }
  if (axes.empty()) axes.push_back({1, {}, name(), name()});
  return axes;
}

/// A vector that divides the extent, unless that would be too short.
int64_t lanesFor(int64_t extent) {
  const int64_t divisor = pattern::largestDivisor(extent, kMostLanes);
  return divisor >= kFewestLanes || extent <= kMostLanes ? divisor : kMostLanes / 2;
}

/// From each choice of the lead, doubles the side that gains most, until nothing more fits.
class Search {
 public:
  Search(ElementCode& code, Type output, const aie::Spec& spec)
      : code_(code), output_(output), spec_(spec), perWord_(elementsPerWord(output)) {
    smallest_.parallel = axesOf(code, code.at());
    smallest_.reduced = axesOf(code, code.point());
  }

  std::optional<Tiling> run() {
    tryLeads();
    preloaded_ = worthPreloading(code_, spec_);
    if (!preloaded_.empty()) tryLeads();
    // Each column costs the controller its tasks.
    for (std::optional<Tiling> fewer = best_; fewer && fewer->columns > 1;) {
      --fewer->columns;
      keepIfBest(*fewer);
    }
    return std::move(best_);
  }

 private:
  /// A choice, in which the lead's tile is that of one core.
  struct Choice {
    Tiling sides;
    double cycles = 0;
  };

  int64_t strideOf(size_t axis) const {
    int64_t stride = 1;
    for (const Axis& inner : llvm::drop_begin(smallest_.parallel, axis + 1)) stride *= inner.extent;
    return stride;
  }

  /// The least divisor from `least` on that cuts the output between words.
  int64_t divisorFrom(size_t axis, int64_t least) const {
    const int64_t extent = smallest_.parallel[axis].extent;
    for (int64_t tile = least; tile < std::min(extent, spec_.core.memoryBytes); ++tile) {
      if (extent % tile == 0 && tile * strideOf(axis) % perWord_ == 0) return tile;
    }
    return extent;
  }

  /// Side `parallel.size()` is the chunk. Returns false if the side is whole already.
  bool grow(Tiling& sides, size_t side) const {
    if (side == sides.parallel.size()) {
      const auto axes = llvm::reverse(sides.reduced);
      const auto open = llvm::find_if(axes, [](const Axis& axis) { return axis.tile < axis.extent; });
      if (open != axes.end()) open->tile = std::min(open->tile * 2, open->extent);
      return open != axes.end();
    }
    Axis& axis = sides.parallel[side];
    const int64_t whole = side == sides.lead ? divideCeilSigned(axis.extent, sides.rows) : axis.extent;
    if (axis.tile >= whole) return false;
    axis.tile = side == sides.lead ? std::min(axis.tile * 2, whole) : divisorFrom(side, axis.tile * 2);
    return true;
  }

  void tryLeads() {
    for (const int64_t rows : {std::min<int64_t>(spec_.coreRows, kMostRows), int64_t{1}}) {
      for (size_t lead = 0; lead < smallest_.parallel.size(); ++lead) {
        if (lead == 0 || strideOf(lead - 1) % perWord_ == 0) growFrom(lead, rows);
      }
      if (best_) return;
    }
  }

  void growFrom(size_t lead, int64_t rows) {
    Tiling sides = smallest_;
    sides.lead = lead;
    sides.rows = rows;
    for (size_t axis = lead + 1; axis < sides.parallel.size(); ++axis)
      sides.parallel[axis].tile = divisorFrom(axis, 1);
    if (!consider(sides)) return;
    while (true) {
      std::optional<Choice> next;
      for (size_t side = lead; side <= sides.parallel.size(); ++side) {
        Tiling larger = sides;
        const std::optional<double> cycles = grow(larger, side) ? consider(larger) : std::nullopt;
        if (cycles && (!next || *cycles < next->cycles)) next = {std::move(larger), *cycles};
      }
      if (!next) return;
      sides = std::move(next->sides);
    }
  }

  /// The cycles, if it fits.
  std::optional<double> consider(Tiling tiling) {
    Axis& lead = tiling.parallel[tiling.lead];
    int64_t inner = 1;
    for (const Axis& axis : llvm::drop_begin(tiling.parallel, tiling.lead + 1)) {
      inner *= axis.tile;
      if (inner > spec_.core.memoryBytes) return std::nullopt;
    }
    // Whole words, and whole vectors if they lie along the lead.
    const int64_t unit =
        inner == 1 && lead.tile > kMostLanes ? kMostLanes / 2 : perWord_ / std::gcd(perWord_, inner);
    const int64_t part = divideCeilSigned(lead.tile, unit) * unit;
    tiling.rows = std::min(tiling.rows, divideCeilSigned(lead.extent, part));
    lead.tile = part * tiling.rows;
    tiling.columns = std::min(std::ssize(spec_.shimColumns), tiling.tiles());
    if (!findWindows(code_, preloaded_, spec_, tiling)) return std::nullopt;

    std::optional<double> least;
    for (const bool lanesReduce : {false, true}) {
      if (!setLanes(tiling, lanesReduce) || bytesInCore(tiling) > capacityOfCore(spec_)) continue;
      const double cycles = keepIfBest(tiling);
      least = std::min(cycles, least.value_or(cycles));
    }
    return least;
  }

  double keepIfBest(const Tiling& tiling) {
    const double cycles = estimateCycles(code_, tiling, output_, spec_);
    const double steps = static_cast<double>(tiling.tiles()) * static_cast<double>(tiling.chunks());
    if (steps <= kMostSteps && (!best_ || cycles < lowest_)) {
      best_ = tiling;
      lowest_ = cycles;
    }
    return cycles;
  }

  bool setLanes(Tiling& tiling, bool lanesReduce) const {
    const Axis& points = tiling.reduced.back();
    tiling.lanesReduce = lanesReduce;
    tiling.lanes = lanesFor(lanesReduce ? points.tile : tiling.partAlong(tiling.laneAxis()));
    return !lanesReduce || (code_.merge() && tiling.lanes >= kFewestLanes);
  }

  int64_t bytesInCore(const Tiling& tiling) const {
    int64_t bytes = 2 * tiling.partSize() * bytesOf(output_) + tiling.preloaded.words * aie::kWordBytes;
    for (const Tiling::Stream& stream : tiling.streams) bytes += 2 * stream.words * aie::kWordBytes;
    for (const Type type : code_.stateTypes()) bytes += tiling.statesInMemory() * bytesOf(type);
    return bytes;
  }

  ElementCode& code_;
  Type output_;
  const aie::Spec& spec_;
  int64_t perWord_;
  Tiling smallest_;
  std::vector<Place> preloaded_;
  std::optional<Tiling> best_;
  double lowest_ = 0;
};

int64_t tilesOf(ArrayRef<Axis> axes) {
  int64_t tiles = 1;
  for (const Axis& axis : axes) tiles *= axis.tiles();
  return tiles;
}

}  // namespace

int64_t Tiling::tiles() const { return tilesOf(parallel); }

int64_t Tiling::chunks() const { return tilesOf(reduced); }

int64_t Tiling::partSize() const {
  int64_t size = 1;
  for (size_t axis = lead; axis < parallel.size(); ++axis) size *= partAlong(axis);
  return size;
}

size_t Tiling::laneAxis() const {
  size_t axis = parallel.size() - 1;
  while (axis > lead && partAlong(axis) == 1) --axis;
  return axis;
}

std::optional<Tiling> chooseTiling(ElementCode& code, Type output, const aie::Spec& spec) {
  return Search(code, output, spec).run();
}

}  // namespace tilegauge::compiler
