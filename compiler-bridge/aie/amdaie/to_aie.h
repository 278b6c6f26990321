#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/Pass/Pass.h>

#include <memory>
#include <optional>
#include <string>

#include "compiler-bridge/aie/amdaie/workgroup.h"
#include "compiler-bridge/design.h"

// From `amdaie` to `aie` and `aiex`.
namespace tilegauge::compiler {

/// What keeps a function of `amdaie` ops from being a whole design. Empty if nothing does.
std::optional<std::string> whatIsMissing(mlir::func::FuncOp function);

/// A module with one `aie.device`, whose runtime sequence has the function's name, and an argument for each
/// binding. Every op has the location of the one that it stands for. Throws Refusal where the hardware cannot
/// do what the function says, and Unsupported for a fragment or a form that has no lowering.
mlir::OwningOpRef<mlir::ModuleOp> lowerToAie(mlir::func::FuncOp function, const aie::Spec& spec);
mlir::OwningOpRef<mlir::ModuleOp> lowerToAie(const ArrayProgram& program, const aie::Spec& spec);

/// As `lowerDevice` does for a device. What the rules on copies find, or a Refusal, is in the verdict.
aie::Design lowerToDesign(mlir::func::FuncOp function, const std::optional<std::vector<Argument>>& arguments,
                          const aie::Spec& spec, const Externals& externals);
/// With its buffers bound.
aie::Design lowerToDesign(const ArrayProgram& program, const aie::Spec& spec);

/// Adds the function's design or, for a fragment, what the rules on copies find and what is left unchecked.
void addUnbound(mlir::func::FuncOp function, const aie::Spec& spec, Unbound& unbound);

/// `amdaie-lower-to-aie`, for the machine that the module names.
std::unique_ptr<mlir::Pass> createLowerToAiePass();

}  // namespace tilegauge::compiler
