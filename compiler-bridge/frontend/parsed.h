#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/IR/OwningOpRef.h>

#include <memory>
#include <string>

#include "compiler-bridge/source.h"

namespace tilegauge::compiler {

struct Source::Parsed {
  std::string file;
  /// Single-threaded. Upstream's dialects and their interfaces are registered, and load on demand.
  std::unique_ptr<mlir::MLIRContext> context;
  /// As the user wrote it: work on a clone.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Verdict verdict;
};

}  // namespace tilegauge::compiler
