#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <csignal>

#include "compiler-bridge/frontend/isolate.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/frontend/read.h"
#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/output_file.h"
#include "tools/driver/plan/program_file.h"

namespace tilegauge::compiler {
namespace {

constexpr unsigned kSecondsForPasses = 600;

/// Hands what MLIR prints to a file that is replaced as a whole.
class FileStream final : public llvm::raw_ostream {
 public:
  explicit FileStream(const std::string& path) : raw_ostream(/*unbuffered=*/true), file_(path) {}

  void commit() {
    if (failure_) std::rethrow_exception(failure_);
    file_.commit();
  }

 private:
  void write_impl(const char* bytes, size_t size) override {
    position_ += size;
    // No exception may pass through MLIR.
    try {
      if (!failure_) file_.write({bytes, size});
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }

  uint64_t current_pos() const override { return position_; }

  OutputFile file_;
  uint64_t position_ = 0;
  std::exception_ptr failure_;
};

/// The input as `tilegauge` would take it: decoded, and within the limits that MLIR's reader lacks.
std::unique_ptr<llvm::MemoryBuffer> openProgram(const std::string& path) {
  const std::string name = path == "-" ? "<stdin>" : path;
  const std::string program = decodeProgram(
      path == "-" ? readStandardInput(driver::kMaxProgramBytes) : readFile(path, driver::kMaxProgramBytes),
      name);
  if (isBytecode(program)) checkBytecode(program, name);
  return bufferOf(program, name);
}

bool transform(std::unique_ptr<llvm::MemoryBuffer> program, const std::string& output,
               mlir::DialectRegistry& registry, const mlir::MlirOptMainConfig& config) {
  const auto printTo = [&](llvm::raw_ostream& stream) {
    return mlir::succeeded(mlir::MlirOptMain(stream, std::move(program), registry, config));
  };
  if (output == "-") {
    const bool isDone = printTo(llvm::outs());
    llvm::outs().flush();
    if (!llvm::outs().has_error()) return isDone;
    throw InputError({"<stdout>"}, "cannot write: " + llvm::outs().error().message());
  }
  FileStream file(output);
  const bool isDone = printTo(file);
  llvm::outs().flush();
  if (isDone) file.commit();
  return isDone;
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
  const Isolation isolation{.where = {program->getBufferIdentifier().str()},
                            .activity = "MLIR",
                            .cpuSeconds = kSecondsForPasses,
                            .keepsOutput = true};
  const Reply status = runIsolated(isolation, [&] {
    const llvm::InitLLVM crashReports(argc, argv, /*InstallPipeSignalExitHandler=*/false);
    // A file that outgrows its limit then fails like any other write, and the time limit keeps its message.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGXCPU, SIG_DFL);
    return Reply{transform(std::move(program), output, registry, config) ? "0" : "1"};
  });
  return std::stoi(status[0]);
}

}  // namespace
}  // namespace tilegauge::compiler

int main(int argc, char** argv) {
  try {
    return tilegauge::compiler::run(argc, argv);
  } catch (const tilegauge::Error& error) {
    llvm::errs() << toString(error.where()) << ": error: " << error.what() << '\n';
    return dynamic_cast<const tilegauge::Unsupported*>(&error) ? 3 : 2;
  } catch (const std::exception& error) {
    llvm::errs() << "tilegauge-opt: error: a fault of tilegauge, not of your input: " << error.what() << '\n';
    return 4;
  }
}
