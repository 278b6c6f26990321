#pragma once

#include "compiler-bridge/tensor/pattern.h"

namespace tilegauge::compiler {

/// Decides which values of a normalised function have a place of their own. The others are computed again
/// wherever they are read, which `Elements` does.
///
/// Arguments, results and whatever is not pointwise are stored. A pointwise value that is read more than once
/// is stored if an earlier op can do so on its way, or if computing it again costs more.
ValueSet chooseStoredValues(mlir::func::FuncOp function, const FusionCosts& costs);

/// Whether the value's place holds it from the start: an argument, a table of constants, or `tensor.empty`.
bool isGiven(Value value);

/// The stored values that computing the op's results reads.
Values storedSourcesOf(Operation* op, const ValueSet& stored);

}  // namespace tilegauge::compiler
