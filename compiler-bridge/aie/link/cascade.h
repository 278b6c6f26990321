#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <string>

namespace tilegauge::compiler {

/// If `name` is a stock kernel that uses the cascade, and the declaration fits it, gives the declaration its
/// body. Such a kernel waits for its neighbour at each element, so it has to run as a program.
void defineCascadeKernel(mlir::func::FuncOp declaration, const std::string& name);

}  // namespace tilegauge::compiler
