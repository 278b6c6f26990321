#include "compiler-bridge/dialects/aiex/dialect.h"

// The generated class.
#include "compiler-bridge/dialects/aiex/dialect.cpp.inc"

namespace tilegauge::compiler::aiex_ir {
namespace {

/// The op has moved to the other dialect.
mlir::ParseResult parseRuntimeSequence(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  state.name = mlir::OperationName("aie.runtime_sequence", parser.getContext());
  return state.name.getRegisteredInfo()->getParseAssemblyFn()(parser, state);
}

}  // namespace

void AiexDialect::initialize() {
  addRegisterOps();
  addTaskOps();
  // For the generic form of aiex.runtime_sequence, which the front end renames.
  allowUnknownOperations();
}

std::optional<mlir::Dialect::ParseOpHook> AiexDialect::getParseOperationHook(llvm::StringRef name) const {
  if (name != "aiex.runtime_sequence") return std::nullopt;
  return ParseOpHook(parseRuntimeSequence);
}

}  // namespace tilegauge::compiler::aiex_ir
