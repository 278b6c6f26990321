#include "compiler-bridge/aie/tiling/window.h"

#include "compiler-bridge/aie/tiling/array.h"

namespace tilegauge::compiler {
namespace {

/// DRAM moves a gap of up to this many bytes sooner than it skips it.
constexpr int64_t kReadGapBytes = 32;

/// A multiple of a number in [0, extent).
struct Run {
  int64_t stride = 1;
  int64_t extent = 1;
  Index number;

  void absorb(const Run& other) {
    extent += (other.extent - 1) * (other.stride / stride);
    number = number + other.number * (other.stride / stride);
  }
};

/// An index as what is constant within a tile, plus runs with positive strides.
struct Lattice {
  Index base;
  SmallVector<Run> runs;

  int64_t span() const {
    int64_t span = 0;
    for (const Run& run : runs) span += run.stride * (run.extent - 1);
    return span;
  }
};

Lattice latticeOf(const Index& index, function_ref<bool(Value)> namesTile) {
  Lattice lattice{index.constant()};
  for (const auto& [atom, factor] : index.terms()) {
    const Index term(atom);
    if (llvm::all_of(variablesOf(term), namesTile)) {
      lattice.base = lattice.base + term * factor;
      continue;
    }
    Index least = atom->min;
    int64_t extent = atom->max - atom->min + 1;
    if (atom->kind == Atom::Kind::Quotient || atom->kind == Atom::Kind::Minimum) {
      const bool divides = atom->kind == Atom::Kind::Quotient;
      const Lattice operand = latticeOf(atom->operand, namesTile);
      const int64_t reached =
          1 + (divides ? ((operand.base % atom->constant).max() + operand.span()) / atom->constant
                       : operand.span());
      if (reached < extent) {
        least = divides ? operand.base / atom->constant : minimum(operand.base, atom->constant);
        extent = reached;
      }
    }
    const Index origin = factor > 0 ? least : least + (extent - 1);
    lattice.base = lattice.base + origin * factor;
    if (extent > 1)
      lattice.runs.push_back({std::abs(factor), extent, factor > 0 ? term - origin : origin - term});
  }
  return lattice;
}

/// Innermost first. A run whose stride is no whole number of words is covered by the contiguous one.
SmallVector<Run> levelsOf(SmallVector<Run> runs, Type element) {
  const int64_t perWord = elementsPerWord(element);
  llvm::sort(runs, [&](const Run& left, const Run& right) {
    return std::pair(left.stride % perWord == 0, left.stride) <
           std::pair(right.stride % perWord == 0, right.stride);
  });
  SmallVector<Run> levels(1);
  for (const Run& run : runs) {
    const bool isContiguous =
        run.stride % perWord != 0 || run.stride <= levels.front().extent + kReadGapBytes / bytesOf(element);
    const auto overlapped = llvm::find_if(levels, [&](const Run& level) {
      return isContiguous || (run.stride % level.stride == 0 && run.stride <= level.stride * level.extent);
    });
    if (overlapped == levels.end()) {
      levels.push_back(run);
    } else {
      overlapped->absorb(run);
    }
  }
  return levels;
}

}  // namespace

WindowedAccess windowFor(const Place& place, const Index& position, function_ref<bool(Value)> namesTile) {
  const int64_t perWord = elementsPerWord(place.element);
  const int64_t wordsEach = wordsOf(1, place.element);
  const Lattice lattice = latticeOf(position + place.offset, namesTile);
  SmallVector<Run> levels = levelsOf(lattice.runs, place.element);
  const Index skipped = lattice.base % perWord;
  levels.front().absorb({1, skipped.max() + 1, skipped});
  levels.front().extent = divideCeilSigned(levels.front().extent, perWord) * perWord;

  WindowedAccess access{{place, lattice.base / perWord * wordsEach}};
  for (const Run& level : llvm::reverse(llvm::drop_begin(levels))) {
    access.window.dimensions.push_back({level.extent, wordsOf(level.stride, place.element)});
  }
  access.window.dimensions.push_back({wordsOf(levels.front().extent, place.element), 1});
  for (const Run& level : llvm::reverse(levels))
    access.address = access.address * level.extent + level.number;
  return access;
}

WindowedAccess wholeWindow(const Place& place, const Index& position) {
  const Place words = wordsAround(place);
  return {{place, words.offset, {{words.size, 1}}}, position + place.offset % elementsPerWord(place.element)};
}

}  // namespace tilegauge::compiler
