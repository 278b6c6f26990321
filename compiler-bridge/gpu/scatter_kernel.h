#pragma once

#include "compiler-bridge/gpu/kernel.h"

// Ops that change some elements of results which are already in memory: insertions, and linalg ops that
// scatter.
namespace tilegauge::compiler {

/// Copies the earlier states to the results, unless they are there already, and updates them.
void launchScatter(GpuProgram& program, Operation* op);

}  // namespace tilegauge::compiler
