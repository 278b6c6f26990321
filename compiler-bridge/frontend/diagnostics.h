#pragma once

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Operation.h>
#include <mlir/Pass/PassManager.h>

#include <string>
#include <vector>

#include "isa/base/location.h"

// libMLIR is built without exceptions. Inside a pass, a pattern or a callback of `walk`, report with
// `emitError` and fail; throw only where no frame of MLIR is on the stack.
namespace tilegauge::compiler {

/// The first place in a file that the location names, or an empty Location.
Location toLocation(mlir::Location location);

/// An op's name, a type or an attribute as MLIR prints it.
template <typename T>
std::string printed(const T& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

/// Throws Unsupported at the op.
[[noreturn]] void unsupported(mlir::Operation* op, const std::string& message);

/// While it lives, MLIR's diagnostics are kept here and not printed.
class Diagnostics {
 public:
  struct Message {
    Location location;
    std::string text;
  };

  explicit Diagnostics(mlir::MLIRContext* context);

  const std::vector<Message>& errors() const { return errors_; }

  /// The first error, or `fallback` at the op if there was none.
  Message firstError(mlir::Operation* op, const std::string& fallback) const;

 private:
  std::vector<Message> errors_;
  mlir::ScopedDiagnosticHandler handler_;
};

/// Runs the passes, and throws Unsupported with the first error, at its place, if they fail.
void runPasses(mlir::PassManager& passes, mlir::Operation* op);

}  // namespace tilegauge::compiler
