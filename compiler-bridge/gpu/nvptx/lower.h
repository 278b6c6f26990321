#pragma once

#include <mlir/Dialect/GPU/IR/GPUDialect.h>

#include <string>

#include "compiler-bridge/gpu/nvptx/back_end.h"

namespace tilegauge::compiler {

/// What `emitPtx` does, in this process: call it within `runIsolated`.
std::string lowerToPtx(mlir::gpu::GPUModuleOp module, uint32_t computeCapability, Optimization optimization);

}  // namespace tilegauge::compiler
