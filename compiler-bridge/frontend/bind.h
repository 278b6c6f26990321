#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <vector>

#include "compiler-bridge/frontend/entries.h"
#include "isa/base/executable.h"

namespace tilegauge::compiler {

/// What a call says of one parameter before anything runs.
struct Binding {
  Shape shape;
  /// Of a scalar.
  uint64_t bits = 0;
};

/// Throws InputError if an argument does not fit its parameter.
std::vector<Binding> bindingsOf(const Entry& entry, const Call& call, const Buffers& buffers);
std::vector<Binding> bindingsOf(const Entry& entry, const std::vector<Tensor>& arguments);

struct BoundEntry {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::FunctionOpInterface function;
};

/// A copy of the entry and of what it refers to. Array parameters have their arguments' shapes, and are cast
/// to what the body expects; the uses of scalar parameters have constants.
BoundEntry bindEntry(const Callable& entry, const std::vector<Binding>& bindings);

}  // namespace tilegauge::compiler
