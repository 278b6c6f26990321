#pragma once

#include <mlir/IR/DialectRegistry.h>
#include <mlir/Pass/PassManager.h>

#include <string_view>

namespace tilegauge::compiler {

/// Upstream's dialects and their extensions. A context loads each when it first meets it.
void registerDialects(mlir::DialectRegistry& registry);

/// Upstream's passes and ours, by name. Only the first call does anything.
void registerPasses();

/// Appends passes written as for `--pass-pipeline`, without the outermost op.
void addPasses(mlir::OpPassManager& passes, std::string_view pipeline);

/// Runs such a pipeline on the op. Throws Unsupported with its first error.
void runPipeline(mlir::Operation* op, std::string_view pipeline);

}  // namespace tilegauge::compiler
