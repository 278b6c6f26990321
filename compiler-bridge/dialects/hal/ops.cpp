#include "compiler-bridge/dialects/hal/ops.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

namespace tilegauge::hal {
namespace {

using mlir::Attribute;
using mlir::OpAsmParser;
using mlir::OpAsmPrinter;
using mlir::Operation;
using mlir::ParseResult;
using mlir::StringAttr;

Attribute keptAsText(const mlir::Dialect& dialect, llvm::StringRef text) {
  mlir::MLIRContext* context = dialect.getContext();
  return mlir::OpaqueAttr::get(StringAttr::get(context, dialect.getNamespace()), text,
                               mlir::NoneType::get(context));
}

mlir::Type typeKeptAsText(const mlir::Dialect& dialect, llvm::StringRef text) {
  return mlir::OpaqueType::get(StringAttr::get(dialect.getContext(), dialect.getNamespace()), text);
}

Attribute layoutOf(mlir::MLIRContext* context, const std::string& body) {
  return keptAsText(*context->getOrLoadDialect<HALDialect>(), "pipeline.layout<" + body + ">");
}

/// Flags are one keyword, or several in a string.
ParseResult parseFlags(OpAsmParser& parser, StringAttr& flags) {
  std::string text;
  if (parser.parseKeywordOrString(&text)) return mlir::failure();
  flags = StringAttr::get(parser.getContext(), text);
  return mlir::success();
}

void printFlags(OpAsmPrinter& printer, Operation*, StringAttr flags) { printer.printKeywordOrString(flags); }

/// In an op, a layout may leave out its name: `<bindings = [...], flags = Indirect>`.
ParseResult parseLayout(OpAsmParser& parser, Attribute& layout) {
  if (mlir::failed(parser.parseOptionalLess())) return parser.parseAttribute(layout);
  std::string body;
  llvm::raw_string_ostream stream(body);
  const auto parseField = [&]() -> ParseResult {
    llvm::StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual()) return mlir::failure();
    stream << (body.empty() ? "" : ", ") << key << " = ";
    int64_t count = 0;
    llvm::StringRef word;
    Attribute value;
    if (key == "constants") {
      if (parser.parseInteger(count)) return mlir::failure();
      stream << count;
    } else if (mlir::succeeded(parser.parseOptionalKeyword(&word))) {
      stream << word;
    } else {
      if (parser.parseAttribute(value)) return mlir::failure();
      stream << value;
    }
    return mlir::success();
  };
  if (parser.parseCommaSeparatedList(parseField) || parser.parseGreater()) return mlir::failure();
  layout = layoutOf(parser.getContext(), body);
  return mlir::success();
}

void printLayout(OpAsmPrinter& printer, Operation*, Attribute layout) { printer << layout; }

ParseResult parseVisibility(OpAsmParser& parser, StringAttr& visibility) {
  llvm::StringRef word;
  if (mlir::succeeded(parser.parseOptionalKeyword(&word, {"public", "private", "nested"})))
    visibility = StringAttr::get(parser.getContext(), word);
  return mlir::success();
}

void printVisibility(OpAsmPrinter& printer, Operation*, StringAttr visibility) {
  if (visibility) printer << ' ' << visibility.getValue();
}

ParseResult parseCountWithSignature(OpAsmParser& parser, mlir::Region& region) {
  if (mlir::failed(parser.parseOptionalKeyword("count"))) return mlir::success();
  llvm::SmallVector<OpAsmParser::Argument> arguments;
  llvm::SmallVector<mlir::Type> results;
  return mlir::failure(
      parser.parseArgumentList(arguments, OpAsmParser::Delimiter::Paren, /*allowType=*/true) ||
      parser.parseArrowTypeList(results) || parser.parseRegion(region, arguments));
}

void printCountWithSignature(OpAsmPrinter& printer, Operation*, mlir::Region& region) {
  if (region.empty()) return;
  printer << " count(";
  llvm::interleaveComma(region.getArguments(), printer,
                        [&](mlir::BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") -> (index, index, index) ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

/// Before 2025, the region came last and had no signature.
ParseResult parseBareCount(OpAsmParser& parser, mlir::Region& region) {
  if (!region.empty()) return mlir::success();
  const mlir::OptionalParseResult result = parser.parseOptionalRegion(region);
  return result.has_value() ? *result : mlir::success();
}

void printBareCount(OpAsmPrinter&, Operation*, mlir::Region&) {}

/// A dialect of IREE whose attributes say how IREE would compile a program, and not what it computes.
class TextDialect : public mlir::Dialect {
 public:
  TextDialect(llvm::StringRef name, mlir::MLIRContext* context, mlir::TypeID id)
      : Dialect(name, context, id) {}

  Attribute parseAttribute(mlir::DialectAsmParser& parser, mlir::Type) const override {
    return keptAsText(*this, parser.getFullSymbolSpec());
  }
};

class CodegenDialect : public TextDialect {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CodegenDialect)
  explicit CodegenDialect(mlir::MLIRContext* context)
      : TextDialect(getDialectNamespace(), context, mlir::TypeID::get<CodegenDialect>()) {}
  static constexpr llvm::StringLiteral getDialectNamespace() { return "iree_codegen"; }
};

}  // namespace
}  // namespace tilegauge::hal

// clang-format off
#include "compiler-bridge/dialects/hal/dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/hal/attributes.cpp.inc"
#define GET_OP_CLASSES
#include "compiler-bridge/dialects/hal/ops.cpp.inc"
// clang-format on

namespace tilegauge::hal {

void HALDialect::initialize() {
  addAttributes<ExecutableTargetAttr>();
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/hal/ops.cpp.inc"
      >();
}

Attribute HALDialect::parseAttribute(mlir::DialectAsmParser& parser, mlir::Type type) const {
  llvm::StringRef mnemonic;
  Attribute attribute;
  if (generatedAttributeParser(parser, &mnemonic, type, attribute).has_value()) return attribute;
  return keptAsText(*this, parser.getFullSymbolSpec());
}

void HALDialect::printAttribute(Attribute attribute, mlir::DialectAsmPrinter& printer) const {
  (void)generatedAttributePrinter(attribute, printer);
}

mlir::Type HALDialect::parseType(mlir::DialectAsmParser& parser) const {
  return typeKeptAsText(*this, parser.getFullSymbolSpec());
}

llvm::StringRef ExecutableTargetAttr::getDevice() const {
  const auto device = getConfiguration() ? getConfiguration().getAs<StringAttr>("target_device") : nullptr;
  return device ? device.getValue() : "";
}

void InterfaceBindingSubspanOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Type type,
                                      int64_t binding, int64_t bindings) {
  const std::vector<llvm::StringRef> each(bindings, "#hal.pipeline.binding<storage_buffer>");
  build(builder, state, type, layoutOf(builder.getContext(), "bindings = [" + llvm::join(each, ", ") + "]"),
        builder.getIndexAttr(binding), mlir::Value(), mlir::ValueRange(), mlir::IntegerAttr(), StringAttr());
}

ExecutableTargetAttr targetOf(Operation* op) {
  for (; op != nullptr; op = op->getParentOp()) {
    if (auto variant = llvm::dyn_cast<ExecutableVariantOp>(op)) return variant.getTarget();
    if (const auto target = op->getAttrOfType<ExecutableTargetAttr>(kTargetAttribute)) return target;
  }
  return {};
}

ExecutableTargetAttr targetFor(mlir::MLIRContext* context, llvm::StringRef device) {
  context->loadDialect<HALDialect>();
  mlir::Builder builder(context);
  const mlir::NamedAttribute setting = builder.getNamedAttr("target_device", builder.getStringAttr(device));
  return ExecutableTargetAttr::get(context, builder.getStringAttr("amd-aie"),
                                   builder.getStringAttr("amdaie-pdi-fb"),
                                   builder.getDictionaryAttr(setting));
}

void registerDialects(mlir::DialectRegistry& registry) { registry.insert<HALDialect, CodegenDialect>(); }

}  // namespace tilegauge::hal
