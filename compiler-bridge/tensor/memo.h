#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <mlir/IR/Operation.h>

#include <string>

namespace tilegauge::compiler {

/// What `make` gave for this key in this context, which is one program's. The calls of a workload mostly
/// repeat each other, and each lowering that is skipped is also a fork less, whose cost grows with the
/// process.
std::string memoized(mlir::MLIRContext& context, std::string key, llvm::function_ref<std::string()> make);

/// All of an op that uses no value from outside, with its locations.
std::string bytecodeOf(mlir::Operation* op);

}  // namespace tilegauge::compiler
