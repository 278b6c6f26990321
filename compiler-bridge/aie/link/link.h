#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <memory>

#include "compiler-bridge/design.h"
#include "isa/aie/kernel.h"

namespace tilegauge::compiler {

/// Gives bodies to the functions that `device` only declares: those of the libraries, with all that they
/// call, and those of stock kernels that use the cascade. A function with a body and a cost in `externals`
/// gets the attribute `tilegauge.cycles`. `device` is the caller's own copy. Throws InputError for a body of
/// another type.
void linkBodies(mlir::Operation* device, const Externals& externals);

/// What a call of a function that still has no body does: a stock kernel's work, or an unknown one's.
/// Throws InputError where `externals` names a stock kernel that the declaration does not fit.
std::shared_ptr<const aie::Kernel> bindKernel(mlir::func::FuncOp declaration, const aie::Spec& spec,
                                              const Externals& externals);

}  // namespace tilegauge::compiler
