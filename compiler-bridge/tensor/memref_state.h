#pragma once

#include "compiler-bridge/tensor/ir.h"

namespace tilegauge::compiler {

inline bool isMemref(Value value) { return isa<mlir::BaseMemRefType>(value.getType()); }

/// Whether `MemrefState` sees through the op.
bool isMemrefView(Operation* op);

/// The argument, allocation or global behind any views.
Value rootOf(Value memory);

/// Whether two views are slices of one memref that can be seen to share no element.
bool areDisjoint(Value first, Value second);

/// What each root holds at one point of a program, as a tensor.
class MemrefState {
 public:
  bool knows(Value root) const { return contents_.contains(root); }

  /// Both take a root or a view of one, and throw Unsupported at the reader or writer for any other memref.
  Value read(mlir::ImplicitLocOpBuilder& b, Value memory) const;
  void write(mlir::ImplicitLocOpBuilder& b, Value memory, Value contents);

 private:
  llvm::DenseMap<Value, Value> contents_;
};

mlir::RankedTensorType tensorTypeFor(Value memory);

}  // namespace tilegauge::compiler
