#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include "compiler-bridge/dialects/amdaie/ops.h"

namespace tilegauge::amdaie {
namespace {

using mlir::OpAsmParser;
using mlir::OpAsmPrinter;
using mlir::Operation;
using mlir::ParseResult;
using mlir::Type;

ParseResult parseToken(OpAsmParser& parser, Type& token) {
  if (mlir::succeeded(parser.parseOptionalKeyword("async"))) token = AsyncTokenType::get(parser.getContext());
  return mlir::success();
}

void printToken(OpAsmPrinter& printer, Operation*, Type token) {
  if (token) printer << " async";
}

ParseResult parseSideTokens(OpAsmParser& parser, llvm::SmallVectorImpl<Type>& tokens) {
  if (mlir::succeeded(parser.parseOptionalKeyword("async_target")))
    tokens.push_back(AsyncTargetTokenType::get(parser.getContext()));
  if (mlir::succeeded(parser.parseOptionalKeyword("async_source")))
    tokens.push_back(AsyncSourceTokenType::get(parser.getContext()));
  return mlir::success();
}

void printSideTokens(OpAsmPrinter& printer, Operation*, mlir::TypeRange tokens) {
  for (const Type token : tokens)
    printer << (llvm::isa<AsyncTargetTokenType>(token) ? " async_target" : " async_source");
}

ParseResult parseFifo(OpAsmParser& parser, std::optional<OpAsmParser::UnresolvedOperand>& fifo) {
  OpAsmParser::UnresolvedOperand operand;
  const mlir::OptionalParseResult result = parser.parseOptionalOperand(operand);
  if (!result.has_value()) return mlir::success();
  fifo = operand;
  return *result;
}

void printFifo(OpAsmPrinter& printer, Operation*, mlir::Value fifo) {
  if (fifo) printer << fifo;
}

ParseResult parseFifoTypes(OpAsmParser& parser, Type& target, Type& source) {
  const auto isBad = [&](llvm::StringRef keyword, Type& type) {
    return mlir::succeeded(parser.parseOptionalKeyword(keyword)) &&
           (parser.parseEqual() || parser.parseType(type));
  };
  if (mlir::failed(parser.parseOptionalColon())) return mlir::success();
  return mlir::failure(isBad("target_type", target) || isBad("source_type", source));
}

void printFifoTypes(OpAsmPrinter& printer, Operation*, Type target, Type source) {
  if (target || source) printer << " :";
  if (target) printer << " target_type = " << target;
  if (source) printer << " source_type = " << source;
}

}  // namespace
}  // namespace tilegauge::amdaie

// clang-format off
#include "compiler-bridge/dialects/amdaie/dialect.cpp.inc"
#include "compiler-bridge/dialects/amdaie/enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/amdaie/attributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler-bridge/dialects/amdaie/types.cpp.inc"
#include "compiler-bridge/dialects/amdaie/interfaces.cpp.inc"
#define GET_OP_CLASSES
#include "compiler-bridge/dialects/amdaie/ops.cpp.inc"
// clang-format on

void tilegauge::amdaie::AMDAIEDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "compiler-bridge/dialects/amdaie/attributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "compiler-bridge/dialects/amdaie/types.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/amdaie/ops.cpp.inc"
      >();
}
