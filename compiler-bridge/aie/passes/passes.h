#pragma once

#include <mlir/IR/Operation.h>

// The passes that make fewer and larger strided copies out of many.
namespace tilegauge::amdaie {

struct DmaOptions {
  /// Makes only patterns that descriptors can hold, counted in words, where iree-amd-aie's looser limits
  /// count elements and let a circular copy have any rank.
  bool isExact = false;
  /// Holds circular copies to the rank of plain ones.
  bool boundsCircular = false;
  /// A plain copy gains a stride of 0 only in its outermost dimension, where it is the task's repeat count.
  bool onlyZeroStrideOnOuterDim = true;
  /// Folds stop at, and oversized dimensions are split to, what a wrap field holds.
  bool isHardwareAware = true;
  /// `[0] [n] [1]` becomes the empty pattern.
  bool foldsSingleDims = false;
};

// Each rewrites the copies under `root`, and keeps every connection's sequence of addresses.

/// Joins each copy with the next on its connection.
void combineStridedOps(mlir::Operation* root, const DmaOptions& options);

/// Hoists copies out of `scf.for` and `scf.forall`, whose trips become dimensions.
void subsumeLoops(mlir::Operation* root, const DmaOptions& options);

/// Folds unit and linear dimensions, and splits oversized ones.
void canonicalizeStridedOps(mlir::Operation* root, const DmaOptions& options);

/// All three, until nothing changes.
void composeDmas(mlir::Operation* root, const DmaOptions& options);

/// The four as passes: `amdaie-combine-strided-ops` and so on.
void registerDmaPasses();

}  // namespace tilegauge::amdaie
