#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

/// A back end's way to be rid of control flow that it cannot run. It is called until it changes nothing.
using Flatten = function_ref<bool(mlir::func::FuncOp)>;

/// Brings a function from `specialize` into the form that the rest of this folder expects. It works on
/// tensors of static shapes, with no side effect, and its only control flow is `scf.for`, `if` and `while`.
/// Short loops around large ops are unrolled.
///
/// A memref argument becomes a tensor. If the function writes it, its last contents become one more result.
/// Returns the numbers of those arguments, in the order of the added results. Throws Unsupported at an op
/// that cannot be brought into that form.
SmallVector<unsigned> normalize(mlir::func::FuncOp function);

/// The rest, which depends on the back end. Afterwards:
/// - `tensor.empty` is read only where a payload computes with it. Where it would be copied it is zero.
/// - Each result is a value of its own, computed by an op.
void finishNormalizing(mlir::func::FuncOp function, Flatten flatten);

}  // namespace tilegauge::compiler
