#pragma once

#include "compiler-bridge/tensor/index.h"
#include "compiler-bridge/tensor/placement.h"
#include "isa/pattern/strided.h"

namespace tilegauge::compiler {

/// Words of a buffer that a DMA can gather, and that hold all that one tile may read at some position. The
/// same shape serves every tile, so a window at an edge may reach past its place.
struct Window {
  Place place;
  /// The first word, from the start of the buffer. It depends only on which tile this is.
  Index first;
  /// In words, outermost first. The last has stride 1.
  std::vector<pattern::Dimension> dimensions;

  int64_t words() const { return pattern::Strided{0, dimensions}.count(); }
  bool operator==(const Window&) const = default;
};

struct WindowedAccess {
  Window window;
  /// The element, in the dense copy of the window.
  Index address;
};

/// `namesTile` tells the variables that are constant within a tile from those that take every value there.
WindowedAccess windowFor(const Place& place, const Index& position, function_ref<bool(Value)> namesTile);

/// The same window for every tile. A position outside the place gives an address outside the window.
WindowedAccess wholeWindow(const Place& place, const Index& position);

}  // namespace tilegauge::compiler
