#pragma once

#include "compiler-bridge/gpu/kernel.h"

// Ops that change some elements of results which are already in memory: insertions, and linalg ops that
// scatter.
namespace tilegauge::compiler {

bool scatters(Operation* op);

/// The op's trips that are independent of each other.
int64_t tripsOfScatter(Operation* op);

/// Runs one of them. The kernel's accesses must be strictly ordered.
void runTripOfScatter(Kernel& kernel, Placement& placement, Operation* op, const Index& trip);

/// Copies the earlier states to the results, unless they are there already, and updates them.
void launchScatter(GpuProgram& program, Operation* op);

}  // namespace tilegauge::compiler
