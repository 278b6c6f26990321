#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// A DMA cannot follow an index that a core computes, so a tile's window holds all that such an index could
/// reach. Where that is too much, this makes the read an op of its own, which sweeps the tensor in pages and
/// keeps each element when its page comes by.
void sweepLargeGathers(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
