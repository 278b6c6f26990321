#pragma once

#include "compiler-bridge/aie/matmul/geometry.h"

namespace tilegauge::compiler {

/// A core's place among those in use, and its three connections.
struct CorePorts {
  aie::TileId tile;
  int64_t column = 0;
  std::array<Value, 2> operands;
  Value result;
};

/// A tile in L1: the instruction's tiles in row-major order inside, and in column-major order among
/// themselves.
std::array<int64_t, 4> packedShape(const Rectangle& tile, const Rectangle& instruction);
std::array<int64_t, 4> packedResult(const ProductTiling& tiling, int64_t slices);

void addProductCore(Workgroup& workgroup, const Product& product, const ProductGeometry& geometry,
                    const CorePorts& ports);

}  // namespace tilegauge::compiler
