#include "compiler-bridge/frontend/diagnostics.h"

#include "isa/base/error.h"

namespace tilegauge::compiler {

Location toLocation(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place) return {};
  return {place.getFilename().str(), place.getStartLine(), place.getStartColumn()};
}

void unsupported(mlir::Operation* op, const std::string& message) {
  mlir::Operation* located = op;
  while (toLocation(located->getLoc()).file.empty() && located->getParentOp()) {
    located = located->getParentOp();
  }
  throw Unsupported(toLocation(located->getLoc()), message);
}

Diagnostics::Diagnostics(mlir::MLIRContext* context)
    : handler_(context, [this](mlir::Diagnostic& diagnostic) {
        if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error) {
          errors_.push_back({toLocation(diagnostic.getLocation()), diagnostic.str()});
        }
        return mlir::success();
      }) {}

Diagnostics::Message Diagnostics::firstError(mlir::Operation* op, const std::string& fallback) const {
  Message message = errors_.empty() ? Message{{}, fallback} : errors_.front();
  if (message.location.file.empty()) message.location = toLocation(op->getLoc());
  return message;
}

void runPasses(mlir::PassManager& passes, mlir::Operation* op) {
  const Diagnostics diagnostics(op->getContext());
  if (mlir::succeeded(passes.run(op))) return;
  const auto [location, text] = diagnostics.firstError(op, "a pass failed");
  if (llvm::StringRef rest = text; rest.consume_front("failed to legalize operation '")) {
    throw Unsupported(location, "MLIR has no lowering for this " + rest.split('\'').first.str());
  }
  throw Unsupported(location, "cannot be lowered: " + text);
}

}  // namespace tilegauge::compiler
