#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include "compiler-bridge/source.h"
#include "isa/base/executable.h"

namespace tilegauge::compiler {

/// A module, in the source's context, whose one function is the call's entry made ready for a back end:
/// - Calls are inlined, and every shape that follows from the arguments is static.
/// - Parameter i is still argument i. A scalar parameter has no uses: its value is a constant in the body.
/// - Integers are signless, and constants are `arith.constant` with dense elements.
/// - TOSA, `linalg.softmax`, `linalg.pack` and `linalg.unpack` are gone. What remains is linalg (named or
///   generic), tensor, arith, math, affine and scf, and memref where the function is on memrefs.
/// - Ops keep the user's locations.
///
/// Throws InputError if the program rejects the arguments' sizes, and Unsupported at what it cannot lower.
mlir::OwningOpRef<mlir::ModuleOp> specialize(const Source& source, const Call& call, const Buffers& buffers);

}  // namespace tilegauge::compiler
