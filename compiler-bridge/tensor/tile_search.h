#pragma once

#include <optional>

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

using TileSizes = SmallVector<int64_t>;

/// The powers of two from `least` to `most`, up to the first that covers the extent.
TileSizes powersOfTwo(int64_t least, int64_t most, int64_t extent);

/// The cheapest choice of one candidate for each dimension, and the first of equals. The cost of a tile that
/// exceeds a capacity is nullopt.
std::optional<TileSizes> searchTiles(ArrayRef<TileSizes> candidates,
                                     function_ref<std::optional<double>(ArrayRef<int64_t>)> cost);

}  // namespace tilegauge::compiler
