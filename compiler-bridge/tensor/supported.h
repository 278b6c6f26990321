#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// Throws Unsupported if the function branches between blocks.
void requireOneBlock(mlir::func::FuncOp function);

/// Throws Unsupported at the first op or type of a normalised function for which `Elements` has no code.
void requireSupported(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
