#pragma once

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

#include <cstddef>
#include <vector>

#include "compiler-bridge/aie/design/contents.h"
#include "compiler-bridge/frontend/diagnostics.h"

// What all readers of a device's ops need.
namespace tilegauge::compiler {

/// The ops of a kind at any depth, in the order of the text. Unlike the callback of `walk`, a loop over them
/// may throw.
template <typename Op>
std::vector<Op> allOf(mlir::Operation* root) {
  std::vector<Op> ops;
  root->walk<mlir::WalkOrder::PreOrder>([&](Op op) { ops.push_back(op); });
  return ops;
}

inline Location locationOf(mlir::Operation* op) { return toLocation(op->getLoc()); }

/// A column, a row or a port's number. One that is absurd stays so, and leaves room for arithmetic.
int32_t narrowed(int64_t number);

/// These throw Unsupported at `op` for elements whose size is not known.
int64_t elementBitsOf(mlir::Type memref, mlir::Operation* op);
Contents contentsOf(mlir::Type memref, mlir::Operation* op);

/// The bytes of an initial value. Refuses `op` if it is not one for `contents`.
std::vector<std::byte> initialBytes(mlir::Attribute value, const Contents& contents, mlir::Operation* op);

}  // namespace tilegauge::compiler
