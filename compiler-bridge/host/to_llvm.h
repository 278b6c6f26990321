#pragma once

#include <mlir/IR/BuiltinOps.h>

#include <string_view>

namespace tilegauge::compiler {

/// LLVM has no fp8, so conversions are calls: `double (int32_t format, int32_t bits)` and
/// `int32_t (int32_t format, double)`, where the format is an `APFloat::Semantics`.
inline constexpr std::string_view kWidenFp8 = "tilegauge_widen_fp8";
inline constexpr std::string_view kNarrowToFp8 = "tilegauge_narrow_to_fp8";

/// From what `lowerToLoops` gives to the LLVM dialect, with libm for math. The entry gets a C interface.
void lowerToLlvm(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
