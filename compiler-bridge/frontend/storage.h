#pragma once

#include <mlir/IR/BuiltinOps.h>

// Rewrites that change how bits are labelled, and no bit.
namespace tilegauge::compiler {

/// Turns `dense_resource` into `dense`. Throws InputError for a resource whose data is missing or cut short.
void inlineResources(mlir::Operation* root);

/// Replaces quantised types by the integers that store them. TOSA's ops carry their own zero points.
void stripQuantization(mlir::ModuleOp module);

/// Makes all integers signless. TOSA must be gone, for it reads the sign from the type.
void stripSigns(mlir::Operation* root);

}  // namespace tilegauge::compiler
