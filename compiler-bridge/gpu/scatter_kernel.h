#pragma once

#include "compiler-bridge/gpu/kernel.h"

namespace tilegauge::compiler {

/// Runs one trip of an op's kept loops, and all of its others in order, on results that are in memory.
/// The kernel's accesses must be strictly ordered.
void scatterFrom(Kernel& kernel, Placement& placement, linalg::LinalgOp op, const Index& trip);

/// Copies the op's outputs to its results, and updates them there.
void launchScatter(GpuProgram& program, linalg::LinalgOp op);

}  // namespace tilegauge::compiler
