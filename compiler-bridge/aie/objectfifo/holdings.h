#pragma once

#include <mlir/IR/SymbolTable.h>

#include <vector>

namespace tilegauge::compiler {

/// A core, and the functions that it can come to call.
std::vector<mlir::Operation*> codeOf(mlir::Operation* core, const mlir::SymbolTable& symbols);

/// Refuses a release of more objects than the core can hold there on any path. It needs no run, so it finds
/// this in a fragment too.
void checkReleases(mlir::Operation* core, const mlir::SymbolTable& symbols);

}  // namespace tilegauge::compiler
