#pragma once

#include "compiler-bridge/tensor/ir.h"

// Some ops give a later state of a tensor: an insertion, a scatter, or control flow that carries it. Done in
// the tensor's own place they touch only what they change, and never copy an element that nothing wrote.
namespace tilegauge::compiler {

/// The value of which this result is a later state, or null.
Value earlierStateOf(Value result);

/// The operand of `scf.while` that a result descends from, or null.
mlir::OpOperand* initOf(scf::WhileOp loop, unsigned result);

/// Whether `update`, inside control flow, may overwrite the value: on every path, all else that reads it is
/// over by then. Reads inside an `scf.if` that is itself the update do not count.
bool mayOverwrite(Operation* update, Value value, const ValueSet& stored);

/// If `last` is a later state of the argument, and each state is dead once the next is made, returns the
/// states after the argument. Those are then stored, and so is whatever would otherwise read a state too
/// late.
Values keepInPlace(Value argument, Value last, ValueSet& stored);

}  // namespace tilegauge::compiler
