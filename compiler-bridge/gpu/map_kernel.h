#pragma once

#include "compiler-bridge/gpu/kernel.h"

namespace tilegauge::compiler {

/// Launches a thread for each of `count` numbers.
void launchForEach(GpuProgram& program, mlir::Location location, const std::string& kind, int64_t count,
                   GlobalMemory::Order order, function_ref<void(Kernel&, const Index&)> body);

/// A dispatch whose elements are all computed one by one: pointwise ops, windows and ordered reductions.
void launchMap(GpuProgram& program, const Dispatch& dispatch);

void launchCopy(GpuProgram& program, const Place& from, const Place& to, mlir::Location location);

}  // namespace tilegauge::compiler
