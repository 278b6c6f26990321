#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string_view>
#include <vector>

#include "compiler-bridge/reference.h"

namespace tilegauge::compiler {

/// `void (int32_t)`, which must not return.
inline constexpr std::string_view kFaultFunction = "tilegauge_fault";

/// `void (int64_t)`: counts the steps of loops whose end cannot be foreseen.
inline constexpr std::string_view kStepFunction = "tilegauge_step";

/// Makes each `while` and each branch between blocks call kStepFunction with the estimated steps of its
/// round.
void countOpenEndedSteps(mlir::ModuleOp module);

/// Makes each `cf.assert` and each integer division call kFaultFunction when it goes wrong, with an index
/// into the result.
std::vector<HostFault> insertGuards(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
