#pragma once

#include <mlir/IR/OwningOpRef.h>

#include "compiler-bridge/compile.h"
#include "compiler-bridge/tensor/normalize.h"
#include "compiler-bridge/tensor/placement.h"

namespace tilegauge::compiler {

/// An invocation's function, specialised and normalised, with the places of what goes in and comes out.
struct BoundFunction {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  /// As `normalize` returns them.
  SmallVector<unsigned> written;
  std::vector<Place> results;
};

/// Assigns the arguments' places too. Throws as `specialize` and `normalize` do.
BoundFunction bindFunction(const Source& source, const Invocation& invocation, const Buffers& buffers,
                           Placement& placement, Flatten flatten = {});

}  // namespace tilegauge::compiler
