#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/PassManager.h>

#include <string_view>

namespace tilegauge::compiler {

/// Upstream's passes that lower all of TOSA, for a module.
inline constexpr std::string_view kLowerTosa =
    "func.func(tosa-infer-shapes,canonicalize,tosa-optional-decompositions,tosa-infer-shapes,canonicalize,"
    "tosa-to-scf,tosa-to-linalg-named,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor)";

/// `--tilegauge-to-linalg`: those, and then no constant index but where an operand is really broadcast.
std::unique_ptr<mlir::Pass> createToLinalgPass();

/// Replaces softmax, pack and unpack with upstream's decompositions, for which it has no pass.
/// Throws Unsupported where there is none.
void decomposeAggregates(mlir::ModuleOp module);

/// Throws Unsupported at an op that those passes left behind.
void requireNoTosa(mlir::ModuleOp module);

}  // namespace tilegauge::compiler
