#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

#include <string_view>

namespace tilegauge::compiler {

/// LLVM has no fp8, so conversions are calls: `double (int32_t format, int32_t bits)` and
/// `int32_t (int32_t format, double)`, where the format is an `APFloat::Semantics`.
inline constexpr std::string_view kWidenFp8 = "tilegauge_widen_fp8";
inline constexpr std::string_view kNarrowToFp8 = "tilegauge_narrow_to_fp8";

/// The upper half of the bits of an f32.
mlir::Value cutToBf16(mlir::ImplicitLocOpBuilder& builder, mlir::Value bits);

/// From what `lowerToLoops` gives to the LLVM dialect, with libm for math. The entry gets a C interface.
/// With `optimize`, it is also made fit for LLVM's vectoriser.
void lowerToLlvm(mlir::ModuleOp module, bool optimize);

}  // namespace tilegauge::compiler
