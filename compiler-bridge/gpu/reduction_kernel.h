#pragma once

#include "compiler-bridge/gpu/kernel.h"

namespace tilegauge::compiler {

/// A dispatch of reductions, with what follows from them in each row. Few long reductions take two launches:
/// the first leaves a state for each block, and the second merges those in a fixed order.
void launchReduction(GpuProgram& program, const Dispatch& dispatch);

}  // namespace tilegauge::compiler
