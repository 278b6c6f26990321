#include "compiler-bridge/aie/tiling/streams.h"

#include "compiler-bridge/aie/tiling/array.h"

namespace tilegauge::compiler {
namespace {

/// The share of a core's memory that preloaded places may take.
constexpr int64_t kPreloadedShare = 3;

size_t channelsOf(const aie::Spec& spec) { return std::min(spec.core.channels, spec.shim.channels); }

/// The widest elements come first, which keeps every window aligned.
void shareStreams(ArrayRef<Place> preloaded, const aie::Spec& spec, Tiling& tiling) {
  auto order = llvm::to_vector(llvm::seq(tiling.windows.size()));
  const auto key = [&](size_t number) {
    return std::tuple(wordsOf(1, tiling.windows[number].place.element), tiling.windows[number].words(),
                      number);
  };
  llvm::sort(order, [&](size_t left, size_t right) { return key(left) > key(right); });
  for (const size_t number : order) {
    const bool isPreloaded = llvm::is_contained(preloaded, tiling.windows[number].place);
    if (!isPreloaded && tiling.streams.size() < channelsOf(spec)) tiling.streams.emplace_back();
    Tiling::Stream& stream = isPreloaded
                                 ? tiling.preloaded
                                 : *std::ranges::min_element(tiling.streams, {}, &Tiling::Stream::words);
    stream.windows.push_back(number);
    stream.words += tiling.windows[number].words();
  }
}

}  // namespace

std::vector<Place> worthPreloading(ElementCode& code, const aie::Spec& spec) {
  std::vector<Place> places;
  for (const ElementCode::Access& access : code.accesses()) {
    if (!llvm::is_contained(places, access.place)) places.push_back(access.place);
  }
  if (code.accesses().size() <= channelsOf(spec)) return {};
  llvm::sort(places, [](const Place& left, const Place& right) {
    return wordsAround(left).size < wordsAround(right).size;
  });
  // They arrive in the objects of a place that is streamed.
  places.pop_back();
  int64_t room = spec.core.memoryBytes / aie::kWordBytes / kPreloadedShare;
  places.erase(
      llvm::find_if(places, [&](const Place& place) { return (room -= wordsAround(place).size) < 0; }),
      places.end());
  return places;
}

bool findWindows(ElementCode& code, ArrayRef<Place> preloaded, const aie::Spec& spec, Tiling& tiling) {
  Builder& b = code.builder();
  llvm::SmallDenseMap<Value, Index, 16> coordinates;
  llvm::SmallDenseSet<Value, 16> outer;
  for (const Axis& axis : llvm::concat<Axis>(tiling.parallel, tiling.reduced)) {
    outer.insert(axis.outer);
    if (!axis.coordinate) continue;
    coordinates[axis.coordinate] = b.variable(axis.outer, axis.tiles()) * axis.tile +
                                   b.variable(axis.inner, std::min(axis.tile, axis.extent));
  }
  int64_t room = spec.core.memoryBytes / aie::kWordBytes;
  for (const ElementCode::Access& access : code.accesses()) {
    const Index position = substitute(access.position, [&](const Atom& variable) {
      return llvm::is_contained(access.computed, variable.variable) ? Index(&variable)
                                                                    : coordinates.lookup(variable.variable);
    });
    // A ragged tile's coordinates seem to pass the end, but no code runs there.
    const bool mayStray = !Guard().within(access.position, 0, access.place.size).always();
    WindowedAccess windowed =
        windowFor(access.place, position, [&](Value name) { return outer.contains(name); });
    const bool isWhole = llvm::is_contained(preloaded, access.place) ||
                         windowed.window.words() / (mayStray ? 2 : 1) > wordsAround(access.place).size;
    if (isWhole) windowed = wholeWindow(access.place, position);
    const size_t number = llvm::find(tiling.windows, windowed.window) - tiling.windows.begin();
    tiling.uses.push_back({number, std::move(windowed.address), isWhole && mayStray});
    if (number < tiling.windows.size()) continue;
    room -= windowed.window.words();
    if (room < 0) return false;
    tiling.windows.push_back(std::move(windowed.window));
  }
  shareStreams(preloaded, spec, tiling);
  return true;
}

}  // namespace tilegauge::compiler
