#include "compiler-bridge/frontend/passes.h"

#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Pass/PassRegistry.h>

#include <mutex>
#include <stdexcept>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/to_linalg.h"

namespace tilegauge::compiler {

void registerDialects(mlir::DialectRegistry& registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
}

void registerPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    mlir::registerAllPasses();
    mlir::PassPipelineRegistration<>("tilegauge-to-linalg",
                                     "Lower TOSA to linalg, with a constant index only where an operand is "
                                     "really broadcast",
                                     addToLinalgPasses);
  });
}

void addPasses(mlir::OpPassManager& passes, std::string_view pipeline) {
  registerPasses();
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (mlir::failed(mlir::parsePassPipeline(pipeline, passes, stream))) throw std::logic_error(problem);
}

void runPipeline(mlir::Operation* op, std::string_view pipeline) {
  mlir::PassManager passes(op->getName());
  addPasses(passes, pipeline);
  runPasses(passes, op);
}

}  // namespace tilegauge::compiler
