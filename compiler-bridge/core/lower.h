#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

#include "isa/core/builder.h"

// From a region of upstream's dialects to what a core executes.
namespace tilegauge::compiler {

/// What a family's hooks may do while a region is lowered.
class CoreLowering {
 public:
  virtual ~CoreLowering() = default;

  /// Its location is that of the op at hand.
  virtual core::Builder& builder() = 0;
  /// Of a scalar or a vector. An integer of more than 64 bits has lanes of 64.
  virtual core::Value valueOf(mlir::Value value) = 0;
  virtual void bind(mlir::Value value, core::Value to) = 0;
  /// Makes a memref of static shape a view of the memory whose number `memory` holds, from its start.
  virtual void bindMemory(mlir::Value memref, core::Value memory) = 0;
  /// The type and the lanes of a value of that type. Throws Unsupported if registers cannot hold it.
  virtual core::Value layoutOf(mlir::Type type) = 0;
};

/// What is a family's own. Hooks may throw. They may be given copies of the region's ops, and one op many
/// times.
class CoreHooks {
 public:
  virtual ~CoreHooks() = default;

  /// Binds a value from outside the region, at its first use. It may add memories, constants and variables,
  /// but no instruction. If it returns false, the op that defines the value is lowered as if it were inside.
  virtual bool bindOutside(mlir::Value value, CoreLowering& lowering) = 0;
  /// Lowers an op if it is the family's. It is asked first, for every op but the terminators of regions: one
  /// without successors that no upstream dialect owns ends the program.
  virtual bool lower(mlir::Operation* op, CoreLowering& lowering) = 0;
};

/// On a function whose body stands for one that is compiled on its own. Its calls take time, and it cannot
/// tell its memrefs apart unless they are `llvm.noalias`.
inline constexpr llvm::StringLiteral kLinkedAttribute = "tilegauge.linked";
/// On a function with a body: the cycles of each call, in place of those of its instructions.
inline constexpr llvm::StringLiteral kCyclesAttribute = "tilegauge.cycles";
/// On the op that holds the region: the core starts by setting its rounding mode to this one, which is
/// spelled as in `arith.truncf`: "to_nearest_even", "downward", "upward", "toward_zero" or "to_nearest_away".
inline constexpr llvm::StringLiteral kRoundingAttribute = "tilegauge.rounding";

/// The region's arguments count as values from outside. The IR is left as it was. Throws Unsupported at an op
/// that cannot be lowered.
core::Program lowerCore(mlir::Region& region, CoreHooks& hooks);

}  // namespace tilegauge::compiler
