#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string_view>
#include <vector>

#include "compiler-bridge/reference.h"

namespace tilegauge::compiler {

/// `void (int32_t)`, which must not return.
inline constexpr std::string_view kFaultFunction = "tilegauge_fault";

/// Makes each `cf.assert` and each integer division call kFaultFunction when it goes wrong, with an index
/// into the result.
std::vector<HostFault> insertGuards(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
