#include "compiler-bridge/tensor/tile_search.h"

namespace tilegauge::compiler {

TileSizes powersOfTwo(int64_t least, int64_t most, int64_t extent) {
  TileSizes sizes{least};
  while (sizes.back() < extent && sizes.back() * 2 <= most) sizes.push_back(sizes.back() * 2);
  return sizes;
}

std::optional<TileSizes> searchTiles(ArrayRef<TileSizes> candidates,
                                     function_ref<std::optional<double>(ArrayRef<int64_t>)> cost) {
  size_t choices = 1;
  for (const TileSizes& sizes : candidates) choices *= sizes.size();
  std::optional<TileSizes> best;
  double lowest = 0;
  TileSizes tile(candidates.size());
  for (size_t choice = 0; choice < choices; ++choice) {
    size_t rest = choice;
    for (auto [size, sizes] : llvm::zip_equal(tile, candidates)) {
      size = sizes[rest % sizes.size()];
      rest /= sizes.size();
    }
    const std::optional<double> own = cost(tile);
    if (own && (!best || *own < lowest)) {
      best = tile;
      lowest = *own;
    }
  }
  return best;
}

}  // namespace tilegauge::compiler
