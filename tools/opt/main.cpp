#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/frontend/read.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

/// The input as `tilegauge` would take it: decoded, and within the limits that MLIR's reader lacks.
std::unique_ptr<llvm::MemoryBuffer> openProgram(const std::string& path) {
  std::string problem;
  auto file = mlir::openInputFile(path, &problem);
  if (!file) throw InputError({path}, problem);
  const std::string name = file->getBufferIdentifier().str();
  const std::string program = decodeProgram(file->getBuffer(), name);
  if (isBytecode(program)) checkBytecode(program, name);
  return bufferOf(program, name);
}

int run(int argc, char** argv) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  registerPasses();
  const auto [input, output] =
      mlir::registerAndParseCLIOptions(argc, argv, "mlir-opt with the passes of tilegauge\n", registry);
  const auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses()) {
    return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, input, output, registry));
  }

  auto program = openProgram(input);
  const llvm::InitLLVM crashReports(argc, argv);
  std::string problem;
  const auto file = mlir::openOutputFile(output, &problem);
  if (!file) throw InputError({output}, problem);
  if (mlir::failed(mlir::MlirOptMain(file->os(), std::move(program), registry, config))) return 1;
  file->keep();
  return 0;
}

}  // namespace
}  // namespace tilegauge::compiler

int main(int argc, char** argv) {
  try {
    return tilegauge::compiler::run(argc, argv);
  } catch (const tilegauge::Error& error) {
    llvm::errs() << toString(error.where()) << ": error: " << error.what() << '\n';
    return dynamic_cast<const tilegauge::Unsupported*>(&error) ? 3 : 2;
  }
}
