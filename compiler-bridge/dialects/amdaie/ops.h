#pragma once

#include <llvm/ADT/SetVector.h>
#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "compiler-bridge/dialects/amdaie/access.h"
#include "isa/aie/tile.h"

namespace tilegauge::amdaie {

using mlir::MemRefType;

// For the generated interface.
llvm::SmallVector<mlir::OpFoldResult> mix(mlir::MLIRContext* context, llvm::ArrayRef<int64_t> constants,
                                          mlir::OperandRange values);
llvm::SmallVector<int64_t> assignValues(llvm::ArrayRef<mlir::OpFoldResult> entries,
                                        mlir::MutableOperandRange values);
mlir::LogicalResult verifyAccesses(mlir::Operation* op);

}  // namespace tilegauge::amdaie

// clang-format off
#include "compiler-bridge/dialects/amdaie/dialect.h.inc"
#include "compiler-bridge/dialects/amdaie/enums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/amdaie/attributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler-bridge/dialects/amdaie/types.h.inc"
#include "compiler-bridge/dialects/amdaie/interfaces.h.inc"
#define GET_OP_CLASSES
#include "compiler-bridge/dialects/amdaie/ops.h.inc"
// clang-format on

namespace tilegauge::amdaie {

using Fifo = mlir::TypedValue<LogicalObjectFifoType>;

/// Where an `amdaie.tile` with constant operands is.
std::optional<aie::TileId> tileIdOf(mlir::Value tile);

/// The kind of tile whose DMA moves this fifo's objects, by its memory space. Nothing for a null fifo.
std::optional<aie::TileKind> tileKindOf(Fifo fifo);

/// How many dimensions a plain copy may have there: a descriptor's and, on a shim, the iteration or repeat.
size_t maxRankOf(aie::TileKind kind);

/// The fifo at one end of a connection, or of a copy that stands for one. Null for any other value.
Fifo endOf(mlir::Value connection, Side side);

/// Null for a copy that names its fifos itself, and for any op that is no copy.
mlir::Value connectionOf(mlir::Operation* op);

}  // namespace tilegauge::amdaie
