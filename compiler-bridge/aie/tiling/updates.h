#pragma once

#include "compiler-bridge/aie/tiling/array.h"

namespace tilegauge::compiler {

/// Whether the op is a nest of loops with fixed trips that only inserts into the one tensor that it carries,
/// as a scatter or a tiled op does. Then each element can follow the trips by itself.
bool onlyInserts(Operation* op);

/// Runs an op whose results are later states of tensors: control flow, an insertion, or a linalg op that
/// scatters. Where they do not fit one core, each element looks for the updates that reach it.
void runUpdate(Array& array, Operation* op);

}  // namespace tilegauge::compiler
