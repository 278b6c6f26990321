#pragma once

#include <mlir/IR/Operation.h>

namespace tilegauge::compiler {

/// Whether the type, or a vector's element, is a float of 8 bits.
bool isFp8(mlir::Type type);

/// Makes `arith` and `math` compute on fp8 in f32, which leaves `extf` from it and `truncf` to it.
/// Each op still rounds its result to fp8.
void computeFp8InF32(mlir::Operation* root);

}  // namespace tilegauge::compiler
