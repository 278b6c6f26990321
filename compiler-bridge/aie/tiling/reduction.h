#pragma once

#include "compiler-bridge/aie/tiling/array.h"
#include "compiler-bridge/aie/tiling/nest.h"

namespace tilegauge::compiler {

/// The element to store, from what the op's outputs hold after their last point.
using Epilogue = std::function<Value(ElementCode&, const Index& position, ValueRange outputs)>;

/// The nest of a regular linalg op with a reduction, in the shape of one of its results.
///
/// If `mayRegroup`, the op has a Combiner. A few long reductions are then cut into a part for each core, in
/// designs that this adds, and the nest only merges their states.
Nest reductionNest(Array& array, mlir::OpResult layout, bool mayRegroup, const Epilogue& epilogue);

}  // namespace tilegauge::compiler
