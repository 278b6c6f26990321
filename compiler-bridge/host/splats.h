#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tilegauge::compiler {

/// Replaces each large constant tensor of one value by a fill. LLVM would keep an object for every element.
void fillLargeSplats(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
