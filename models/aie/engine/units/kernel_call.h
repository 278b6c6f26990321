#pragma once

#include "isa/aie/design.h"
#include "isa/aie/kernel.h"
#include "isa/core/interpreter.h"
#include "models/aie/engine/fabric/unit.h"

namespace tilegauge::aie {

/// One call of a function that a core's program only declares.
struct KernelCall {
  const Unit& caller;
  const Core& core;
  const core::Request& request;
  std::span<const core::Memory> memories;

  /// Throws a Fault if they leave a memory, and Unsupported if values are needed that the kernel lacks.
  Kernel::Effects effects(bool needsValues) const;
  void run(numeric::Rounding& rounding) const { kernel().run(request.arguments, memories, rounding); }
  /// In place of `run`: marks what it may write as not known.
  void forgetWrites(const Kernel::Effects& effects) const;

 private:
  const Kernel& kernel() const { return *core.kernels[request.external]; }
  const core::External& callee() const { return core.program->externals[request.external]; }
};

}  // namespace tilegauge::aie
