#pragma once

#include <mlir/IR/Operation.h>

#include <vector>

#include "compiler-bridge/source.h"

// The entries of programs for an AIE array.
namespace tilegauge::compiler {

bool isDevice(mlir::Operation* op);

/// A runtime sequence, a device that has none, or a function of `amdaie` ops.
bool isDesignEntry(mlir::Operation* op);

/// Whether it is a sequence that loads and runs other devices.
bool configuresOthers(mlir::Operation* entry);

/// A memref of i8 with no rank stands for a buffer of which the program says nothing.
std::vector<Parameter> parametersOfDesign(mlir::Operation* entry);

}  // namespace tilegauge::compiler
