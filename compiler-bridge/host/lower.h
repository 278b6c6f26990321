#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include <string_view>

// Every step here is upstream's, and none is the compiler's.
namespace tilegauge::compiler {

inline constexpr std::string_view kHostEntry = "tilegauge_entry";

/// Lowers the module of a bound function to loops over memrefs, with `cf.assert` before what could go wrong.
/// The function is then called kHostEntry. It takes a memref for each array, and returns one for each result.
void lowerToLoops(mlir::func::FuncOp function);

}  // namespace tilegauge::compiler
