#include "compiler-bridge/dialects/aie/syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <array>

namespace tilegauge::compiler::aie_ir {
namespace {

constexpr std::array<llvm::StringRef, 2> kDirections = {"S2MM", "MM2S"};
/// The last is the older name of the one before it.
constexpr std::array<llvm::StringRef, 12> kBundles = {"Core", "DMA",  "FIFO", "South", "West",        "North",
                                                      "East", "PLIO", "NOC",  "Trace", "TileControl", "Ctrl"};

}  // namespace

mlir::ParseResult parseEnumerator(mlir::OpAsmParser& parser, mlir::IntegerAttr& value,
                                  llvm::ArrayRef<llvm::StringRef> names) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  std::string word;
  if (mlir::succeeded(parser.parseOptionalKeywordOrString(&word))) {
    for (const auto [position, name] : llvm::enumerate(names)) {
      if (!name.equals_insensitive(word)) continue;
      value = integerAttr(parser.getContext(), static_cast<int64_t>(position));
      return mlir::success();
    }
  }
  return parser.emitError(where, "expected one of ") << llvm::join(names, ", ");
}

mlir::ParseResult parseDirection(mlir::OpAsmParser& parser, mlir::IntegerAttr& direction) {
  return parseEnumerator(parser, direction, kDirections);
}

void printDirection(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr direction) {
  printer << kDirections[integerOf(direction)];
}

mlir::ParseResult parseBundle(mlir::OpAsmParser& parser, mlir::IntegerAttr& bundle) {
  if (parseEnumerator(parser, bundle, kBundles)) return mlir::failure();
  const auto control = static_cast<int64_t>(aie::Bundle::Control);
  if (integerOf(bundle) > control) bundle = integerAttr(parser.getContext(), control);
  return mlir::success();
}

void printBundle(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr bundle) {
  printer << kBundles[integerOf(bundle)];
}

llvm::StringRef nameOf(aie::Bundle bundle) { return kBundles[static_cast<size_t>(bundle)]; }

mlir::ParseResult parseInteger(mlir::OpAsmParser& parser, mlir::IntegerAttr& value) {
  int64_t literal = 0;
  if (parser.parseInteger(literal)) return mlir::failure();
  value = integerAttr(parser.getContext(), literal);
  return mlir::success();
}

mlir::ParseResult parseScalar(mlir::OpAsmParser& parser,
                              llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand>& values,
                              mlir::IntegerAttr& literal) {
  mlir::OpAsmParser::UnresolvedOperand value;
  const mlir::OptionalParseResult result = parser.parseOptionalOperand(value);
  if (!result.has_value()) return parseInteger(parser, literal);
  values.push_back(value);
  return *result;
}

void printScalar(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::ValueRange values,
                 mlir::IntegerAttr literal) {
  if (values.empty()) {
    printer << integerOf(literal);
  } else {
    printer << values.front();
  }
}

mlir::ParseResult parseBody(mlir::OpAsmParser& parser, mlir::Region& body) {
  llvm::SmallVector<mlir::OpAsmParser::Argument> arguments;
  // mlir-aie's passes leave notes to each other here, on trace buffers and the like.
  mlir::NamedAttrList notes;
  if (parser.parseArgumentList(arguments, mlir::AsmParser::Delimiter::OptionalParen, /*allowType=*/true,
                               /*allowAttrs=*/true) ||
      parser.parseOptionalAttrDictWithKeyword(notes) || parser.parseRegion(body, arguments)) {
    return mlir::failure();
  }
  if (body.empty()) body.emplaceBlock();
  return mlir::success();
}

void printBody(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::Region& body) {
  printer << '(';
  llvm::interleaveComma(body.getArguments(), printer,
                        [&](mlir::BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(body, /*printEntryBlockArgs=*/false);
}

}  // namespace tilegauge::compiler::aie_ir
