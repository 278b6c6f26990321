#include "compiler-bridge/aie/tiling/run_nest.h"

#include <fmt/format.h>

#include "compiler-bridge/aie/tiling/columns.h"
#include "compiler-bridge/aie/tiling/cost.h"
#include "compiler-bridge/aie/tiling/step_function.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

using Numbers = llvm::SmallDenseMap<Value, int64_t, 16>;

/// Sets each axis's tile number, from the number of the whole tile.
void locate(ArrayRef<Axis> axes, int64_t number, Numbers& numbers) {
  for (const Axis& axis : llvm::reverse(axes)) {
    numbers[axis.outer] = number % axis.tiles();
    number /= axis.tiles();
  }
}

class Streamer {
 public:
  Streamer(Columns& design, const Tiling& tiling, const Place& output)
      : design_(design),
        tiling_(tiling),
        output_(output),
        written_(outputDimensions(tiling, output.element)) {}

  void run() {
    for (int64_t column = 0; column < tiling_.columns && tiling_.preloaded.words > 0; ++column) {
      read(column, 0, tiling_.preloaded);
      design_.pad(column, llvm::mod(-tiling_.preloaded.words, tiling_.streams.front().words));
    }
    const int64_t chunks = tiling_.chunks();
    for (int64_t step = 0; step < design_.firstTileOf(1) * chunks; ++step) {
      for (int64_t column = 0; column < tiling_.columns; ++column) {
        const int64_t tile = design_.firstTileOf(column) + step / chunks;
        if (tile >= design_.firstTileOf(column + 1)) continue;
        locate(tiling_.parallel, tile, numbers_);
        locate(tiling_.reduced, step % chunks, numbers_);
        for (const auto& [input, stream] : llvm::enumerate(tiling_.streams)) read(column, input, stream);
        if (step % chunks == chunks - 1) write(column);
      }
    }
  }

 private:
  void read(int64_t column, size_t input, const Tiling::Stream& stream) {
    for (const size_t number : stream.windows) {
      const Window& window = tiling_.windows[number];
      const Index first =
          substitute(window.first, [&](const Atom& name) { return Index(numbers_.lookup(name.variable)); });
      design_.read(column, input, wordsAround(window.place), {first.constant(), window.dimensions});
    }
  }

  /// Only the tile's own stretch of the lead may be written.
  void write(int64_t column) {
    int64_t first = 0;
    int64_t stride = 1;
    Place stretch = output_;
    for (const Axis& axis : llvm::reverse(tiling_.parallel)) {
      first += numbers_.lookup(axis.outer) * axis.tile * stride;
      stride *= axis.extent;
      if (&axis == &tiling_.parallel[tiling_.lead]) stretch.size = stride;
    }
    stretch.offset += first / stretch.size * stretch.size;
    design_.write(column, wordsAround(stretch), {wordsOf(output_.offset + first, output_.element), written_});
  }

  Columns& design_;
  const Tiling& tiling_;
  const Place& output_;
  std::vector<pattern::Dimension> written_;
  Numbers numbers_;
};

/// Whether no tile's window holds a word that another tile writes.
bool mayWrite(ElementCode& code, const Nest& nest, const Tiling& tiling, const Place& output) {
  const int64_t tileWords = wordsOf(tiling.partSize() * tiling.rows, output.element);
  const bool endsInPlace = tiling.lead == 0 || !tiling.parallel[tiling.lead].isRagged();
  return llvm::all_of(llvm::zip_equal(code.accesses(), tiling.uses), [&](const auto& pair) {
    const auto& [access, use] = pair;
    if (!wordsAround(access.place).overlaps(wordsAround(output))) return true;
    return access.place == output && access.position == linearize(code.at(), nest.shape) && endsInPlace &&
           tiling.windows[use.window].words() <= tileWords;
  });
}

void addDesign(Array& array, const Nest& nest, ElementCode& code, const Tiling& tiling, const Place& output) {
  Columns design(array, nest.kind,
                 {tiling.columns, tiling.rows, tiling.streams.size(), tiling.tiles(), tiling.chunks(), 2,
                  tiling.preloaded.words > 0},
                 buildStepFunction(code, tiling, output.element, nest.location));
  Streamer(design, tiling, output).run();
  design.finish();
}

bool sharesWords(Type element) { return elementsPerWord(element) > 1; }

/// A DMA cannot step by part of a word, so rows of an odd length leave only tiles of whole rows. With a word
/// for each element, any tile will do.
std::optional<Tiling> tileWidened(Array& array, ElementCode& code, Type output, mlir::Location location) {
  std::vector<std::pair<Place, Place>> copies;
  for (ElementCode::Access& access : code.accesses()) {
    if (!sharesWords(access.place.element) || access.place.isUndefined) continue;
    auto copy = std::ranges::find(copies, access.place, &std::pair<Place, Place>::first);
    if (copy == copies.end()) {
      copy = copies.insert(
          copy, {access.place, array.placement().temporary(code.builder().getI32Type(), access.place.size)});
    }
    access.place = copy->second;
  }
  std::optional<Tiling> tiling = chooseTiling(code, output, array.spec());
  if (tiling) {
    for (const auto& [narrow, wide] : copies) runCopy(array, narrow, wide, location);
  }
  return tiling;
}

/// Rewrites the words around a place that does not own them, with what they held outside it.
void copyIntoWords(Array& array, const Place& from, const Place& to, mlir::Location location) {
  const int64_t before = to.offset % elementsPerWord(to.element);
  const Place around{to.buffer, to.offset - before, wordsAround(to).size * elementsPerWord(to.element),
                     to.element};
  const Type element = storageOf(to.element);
  const auto merge = [&](ElementCode& code, const Indices& at, ValueRange) {
    const Value inside = code.load(from, at[0] - before, element);
    return code.builder().select(Guard().within(at[0] - before, 0, to.size), inside,
                                 code.load(around, at[0], element));
  };
  runNest(array, {location, "copy", {around.size}, merge}, around);
}

}  // namespace

bool tryNest(Array& array, const Nest& nest, const Place& output) {
  if (output.size == 0) return true;
  Placement& placement = array.placement();
  ElementCode code(nest, array.stored(), placement);
  const size_t mark = placement.mark();
  Type element = output.element;
  std::optional<Tiling> tiling = chooseTiling(code, element, array.spec());
  if (!tiling) {
    if (sharesWords(element)) element = code.builder().getI32Type();
    tiling = tileWidened(array, code, element, nest.location);
  }
  if (tiling && element == output.element && array.ownsItsWords(output) &&
      mayWrite(code, nest, *tiling, output)) {
    addDesign(array, nest, code, *tiling, output);
  } else if (tiling) {
    const Place aside = placement.temporary(element, output.size);
    addDesign(array, nest, code, *tiling, aside);
    runCopy(array, aside, output, nest.location);
  }
  placement.releaseSince(mark);
  return tiling.has_value();
}

void runNest(Array& array, const Nest& nest, const Place& output) {
  if (tryNest(array, nest, output)) return;
  throw Unsupported(toLocation(nest.location),
                    fmt::format("this op cannot be cut into at most {} steps that each read no more than a "
                                "core's {} bytes hold twice",
                                kMostSteps, array.spec().core.memoryBytes));
}

void runCopy(Array& array, const Place& from, const Place& to, mlir::Location location) {
  if (!array.ownsItsWords(to)) return copyIntoWords(array, from, to, location);
  const auto copy = [&](ElementCode& code, const Indices& at, ValueRange) {
    return code.load(from, at[0], storageOf(from.element));
  };
  runNest(array, {location, "copy", {to.size}, copy}, to);
}

}  // namespace tilegauge::compiler
