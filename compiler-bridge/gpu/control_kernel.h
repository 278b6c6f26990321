#pragma once

#include "compiler-bridge/gpu/kernel.h"

namespace tilegauge::compiler {

/// Control flow, with all that is inside it, in one block. Launches are fixed before anything runs, so only a
/// kernel can follow a branch on data.
///
/// Every thread follows the scalar code. They share the elements of each tensor op, between barriers.
void launchControlFlow(GpuProgram& program, Operation* op);

}  // namespace tilegauge::compiler
