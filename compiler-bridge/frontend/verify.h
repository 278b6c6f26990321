#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <vector>

#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/finding.h"

namespace tilegauge::compiler {

/// What MLIR's verifier and the TOSA specification hold against the module.
std::vector<Diagnostics::Message> findInvalidIr(mlir::ModuleOp module);

/// Those as `invalid-ir` errors or, if there are none, the lint warnings.
Verdict verifyAndLint(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
