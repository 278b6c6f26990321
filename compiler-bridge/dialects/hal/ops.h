#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

// clang-format off
#include "compiler-bridge/dialects/hal/dialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/hal/attributes.h.inc"
#define GET_OP_CLASSES
#include "compiler-bridge/dialects/hal/ops.h.inc"
// clang-format on

namespace tilegauge::hal {

/// The attribute of a module or function that holds its `#hal.executable.target`.
inline constexpr llvm::StringLiteral kTargetAttribute = "hal.executable.target";

/// The target of the nearest op that has one, from `op` outwards. Null if none has.
ExecutableTargetAttr targetOf(mlir::Operation* op);

/// iree-amd-aie's back end for that device.
ExecutableTargetAttr targetFor(mlir::MLIRContext* context, llvm::StringRef device);

/// `hal`, and IREE's other dialects as far as their attributes and types go, which are kept as text.
void registerDialects(mlir::DialectRegistry& registry);

}  // namespace tilegauge::hal
