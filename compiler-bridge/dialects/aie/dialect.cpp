#include "compiler-bridge/dialects/aie/dialect.h"

#include <cstring>

// The generated class.
#include "compiler-bridge/dialects/aie/dialect.cpp.inc"

namespace tilegauge::compiler::aie_ir {
namespace {

constexpr llvm::StringRef kText = "text";

/// `aie.trace.config` and its `aie.trace.reg` are no settings: they are on their way to register writes.
bool namesTraceSetting(llvm::StringRef name) {
  return name.consume_front("aie.trace.") && name != "config" && name != "reg";
}

/// Appends the next token to `text`, if it is one that a setting can have.
bool takeToken(mlir::OpAsmParser& parser, std::string& text) {
  const char next = *parser.getCurrentLocation().getPointer();
  const auto took = [](mlir::ParseResult result) { return mlir::succeeded(result); };
  if (took(parser.parseOptionalLess()) || took(parser.parseOptionalGreater()) ||
      took(parser.parseOptionalEqual()) || took(parser.parseOptionalColon()) ||
      took(parser.parseOptionalComma()) || took(parser.parseOptionalLParen()) ||
      took(parser.parseOptionalRParen())) {
    text += next;
    return true;
  }
  llvm::raw_string_ostream stream(text);
  if (text.empty() || !llvm::StringRef("<=:(").contains(text.back())) stream << ' ';
  std::string word;
  mlir::StringAttr symbol;
  int64_t number = 0;
  if (next == '"' && took(parser.parseOptionalString(&word))) {
    stream << parser.getBuilder().getStringAttr(word);
  } else if (took(parser.parseOptionalKeywordOrString(&word))) {
    stream << word;
  } else if (took(parser.parseOptionalSymbolName(symbol))) {
    stream << mlir::FlatSymbolRefAttr::get(symbol);
  } else if (const auto result = parser.parseOptionalInteger(number); result.has_value() && took(*result)) {
    stream << number;
  } else {
    return false;
  }
  return true;
}

/// Each setting has a syntax of its own, and takes the rest of its line.
mlir::ParseResult parseTraceSetting(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  const char* const start = parser.getNameLoc().getPointer();
  const char* const end = start + std::strcspn(start, "\n");
  std::string text;
  for (const char* next = parser.getCurrentLocation().getPointer(); next < end;
       next = parser.getCurrentLocation().getPointer()) {
    if (llvm::StringRef(next, end - next).starts_with("loc(") || !takeToken(parser, text)) break;
  }
  if (parser.parseOptionalAttrDict(state.attributes)) return mlir::failure();
  state.attributes.set(kText, parser.getBuilder().getStringAttr(llvm::StringRef(text).rtrim()));
  return mlir::success();
}

}  // namespace

void AieDialect::initialize() {
  addAttributesAndTypes();
  addArrayOps();
  addDmaOps();
  addObjectFifoOps();
  addRouteOps();
  allowUnknownOperations();
}

std::optional<mlir::Dialect::ParseOpHook> AieDialect::getParseOperationHook(llvm::StringRef name) const {
  if (!namesTraceSetting(name)) return std::nullopt;
  return ParseOpHook(parseTraceSetting);
}

llvm::unique_function<void(mlir::Operation*, mlir::OpAsmPrinter&)> AieDialect::getOperationPrinter(
    mlir::Operation* op) const {
  if (!isTraceSetting(op) || !op->hasAttrOfType<mlir::StringAttr>(kText)) return nullptr;
  return [](mlir::Operation* setting, mlir::OpAsmPrinter& printer) {
    printer << setting->getAttrOfType<mlir::StringAttr>(kText).getValue();
    printer.printOptionalAttrDict(setting->getAttrs(), {kText});
  };
}

bool isTraceSetting(mlir::Operation* op) {
  return namesTraceSetting(op->getName().getStringRef()) && op->getNumResults() == 0 &&
         op->getNumRegions() == 0;
}

void buildOnTile(mlir::OperationState& state, mlir::Value tile) {
  state.addOperands(tile);
  state.addTypes(mlir::IndexType::get(state.getContext()));
  state.addRegion()->emplaceBlock();
}

}  // namespace tilegauge::compiler::aie_ir
