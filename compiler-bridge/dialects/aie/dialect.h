#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>

#include <optional>
#include <vector>

#include "isa/aie/descriptor.h"
#include "isa/aie/tile.h"

// The generated classes.
#include "compiler-bridge/dialects/aie/dialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/aie/attributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler-bridge/dialects/aie/types.h.inc"

namespace tilegauge::compiler::aie_ir {

enum class FifoPort : uint8_t { Produce, Consume };
enum class TileType : uint8_t { Core, Memory, ShimNoc, ShimPl };

/// Outermost first.
using Dimensions = std::vector<pattern::Dimension>;

bool isInteger(mlir::Attribute attribute);
bool isEnumerator(mlir::Attribute attribute, uint64_t count);
int64_t integerOf(mlir::IntegerAttr attribute);
/// An i32 if the value fits one.
mlir::IntegerAttr integerAttr(mlir::MLIRContext* context, int64_t value);
aie::LockAction lockActionOf(mlir::IntegerAttr attribute);
mlir::IntegerAttr lockActionAttr(mlir::MLIRContext* context, aie::LockAction action);

// These three take a null attribute too.
Dimensions dimensionsOf(DimensionsAttr attribute);
std::vector<aie::Padding> paddingOf(PaddingAttr attribute);
std::optional<aie::PacketHeader> headerOf(PacketAttr attribute);

DimensionsAttr dimensionsAttr(mlir::MLIRContext* context, const Dimensions& dimensions);
PaddingAttr paddingAttr(mlir::MLIRContext* context, llvm::ArrayRef<aie::Padding> padding);

/// Whether this is one of the `aie.trace.*` ops. They change no data, have no classes, and are kept as text.
bool isTraceSetting(mlir::Operation* op);

/// Builds an op with a tile, an index for a result and a region of one empty block.
void buildOnTile(mlir::OperationState& state, mlir::Value tile);

}  // namespace tilegauge::compiler::aie_ir
