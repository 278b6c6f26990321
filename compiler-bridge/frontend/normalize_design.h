#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/Pass.h>

#include <memory>
#include <vector>

#include "isa/base/finding.h"

namespace tilegauge::compiler {

/// Gives the generic form of `aiex.runtime_sequence` the op's present name. The module need not verify.
void renameSequences(mlir::ModuleOp module);

/// Leaves one form of what `aie` has spelt with different ops over time: every sequence is an
/// `aie.runtime_sequence`, an acquire gives its objects, a header is an attribute of its descriptor, a shim's
/// channel has a tile, and tiles, buffers and locks stand directly in their device. Throws Unsupported for
/// what is read but not modelled, and returns the attributes that are not known and were passed over.
std::vector<NotChecked> normalizeDesign(mlir::ModuleOp module);

/// `tilegauge-normalize-aie`.
std::unique_ptr<mlir::Pass> createNormalizeDesignPass();

}  // namespace tilegauge::compiler
