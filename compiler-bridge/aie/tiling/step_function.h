#pragma once

#include "compiler-bridge/aie/tiling/tiling.h"

namespace tilegauge::compiler {

/// The function that a core calls in each step, with the parameters that `Columns` describes.
mlir::OwningOpRef<mlir::func::FuncOp> buildStepFunction(ElementCode& code, const Tiling& tiling, Type output,
                                                        mlir::Location location);

}  // namespace tilegauge::compiler
