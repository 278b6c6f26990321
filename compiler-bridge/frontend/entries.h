#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler-bridge/source.h"

namespace tilegauge::compiler {

struct Callable {
  /// `module::function` where the function's own name is not unique.
  std::string name;
  /// A `func.func` with a body, a `gpu.func` kernel, an `aie.runtime_sequence`, or an `aie.device` with none.
  mlir::Operation* op = nullptr;

  /// Null for the last two.
  mlir::FunctionOpInterface function() const { return mlir::dyn_cast<mlir::FunctionOpInterface>(op); }
};

/// In the order of the file, nested modules included.
std::vector<Callable> findCallables(mlir::ModuleOp module);

/// Those that are meant to be called: the public ones, if there are any.
std::vector<Callable> findEntries(mlir::ModuleOp module);

/// See `Source::entry`.
Callable findEntry(const Source& source, const std::string& name, const Location& call);

/// Throws Unsupported for a signature that no workload can describe.
Entry describe(const Callable& callable);

/// Throws Unsupported if only an AIE array can run it.
void refuseDesign(const Callable& callable);

/// Empty for a type that no buffer has.
std::optional<ElementType> elementTypeOf(mlir::Type type);

/// A type as a workload sees it. Throws Unsupported at `op` if it cannot.
Parameter describe(mlir::Type type, mlir::Operation* op);

}  // namespace tilegauge::compiler
