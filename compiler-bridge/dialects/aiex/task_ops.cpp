#include "compiler-bridge/dialects/aiex/task_ops.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aiex_ir {
namespace {

using aie_ir::integerAttr;
// NOLINTBEGIN(misc-unused-using-decls): the generated code calls them.
using aie_ir::parseDirection;
using aie_ir::printDirection;
// NOLINTEND(misc-unused-using-decls)
using mlir::parseDynamicIndexList;
using mlir::printDynamicIndexList;

constexpr unsigned kDimensions = 4;

/// Older programs put two coordinates first, which never had an effect.
mlir::ParseResult parseHostBuffer(mlir::OpAsmParser& parser, mlir::OpAsmParser::UnresolvedOperand& buffer) {
  int64_t ignored = 0;
  const mlir::OptionalParseResult first = parser.parseOptionalInteger(ignored);
  if (first.has_value() &&
      (mlir::failed(*first) || parser.parseComma() || parser.parseInteger(ignored) || parser.parseComma())) {
    return mlir::failure();
  }
  return parser.parseOperand(buffer);
}

void printHostBuffer(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::Value buffer) { printer << buffer; }

/// The oldest programs leave out the innermost stride, which is then 1.
mlir::ParseResult parseStrides(mlir::OpAsmParser& parser,
                               llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand>& values,
                               mlir::DenseI64ArrayAttr& literals) {
  if (parseDynamicIndexList(parser, values, literals)) return mlir::failure();
  llvm::SmallVector<int64_t> strides(literals.asArrayRef());
  if (strides.size() == kDimensions - 1) strides.push_back(1);
  literals = parser.getBuilder().getDenseI64ArrayAttr(strides);
  return mlir::success();
}

void printStrides(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::OperandRange values,
                  llvm::ArrayRef<int64_t> literals) {
  printDynamicIndexList(printer, op, values, literals);
}

/// In parentheses, and perhaps none.
mlir::ParseResult parseTypes(mlir::OpAsmParser& parser, llvm::SmallVectorImpl<mlir::Type>& types) {
  return parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Paren,
                                        [&] { return parser.parseType(types.emplace_back()); });
}

void printTypes(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::TypeRange types) {
  printer << '(' << types << ')';
}

void buildTask(mlir::OpBuilder& builder, mlir::OperationState& state, bool issuesToken, int64_t runs) {
  if (issuesToken) state.addAttribute("issue_token", builder.getBoolAttr(true));
  if (runs != 1) state.addAttribute("repeat_count", integerAttr(builder.getContext(), runs - 1));
  state.addTypes(builder.getIndexType());
  state.addRegion()->emplaceBlock();
}

}  // namespace

void DmaMemcpyNdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value memref,
                          llvm::ArrayRef<mlir::OpFoldResult> offsets,
                          llvm::ArrayRef<mlir::OpFoldResult> sizes,
                          llvm::ArrayRef<mlir::OpFoldResult> strides, llvm::StringRef channel, int64_t id,
                          bool issuesToken) {
  auto& fields = state.getOrAddProperties<Properties>();
  state.addOperands(memref);
  fields.operandSegmentSizes[0] = 1;
  const auto add = [&](llvm::ArrayRef<mlir::OpFoldResult> list, size_t segment) {
    const auto [literals, values] = mlir::decomposeMixedValues(list);
    state.addOperands(values);
    fields.operandSegmentSizes[segment] = static_cast<int32_t>(values.size());
    return builder.getDenseI64ArrayAttr(literals);
  };
  fields.static_offsets = add(offsets, 1);
  fields.static_sizes = add(sizes, 2);
  fields.static_strides = add(strides, 3);
  fields.metadata = mlir::FlatSymbolRefAttr::get(builder.getContext(), channel);
  fields.id = builder.getI64IntegerAttr(id);
  if (issuesToken) fields.issue_token = builder.getBoolAttr(true);
}

mlir::LogicalResult DmaMemcpyNdOp::verify() {
  const auto verifyList = [&](llvm::StringRef name, llvm::ArrayRef<int64_t> literals,
                              mlir::ValueRange values) {
    return mlir::verifyListOfOperandsOrIntegers(*this, name, kDimensions, literals, values).succeeded();
  };
  return mlir::success(verifyList("offset", getStaticOffsets(), getOffsets()) &&
                       verifyList("size", getStaticSizes(), getSizes()) &&
                       verifyList("stride", getStaticStrides(), getStrides()));
}

void ConfigureTaskOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value tile,
                            aie::Direction direction, int64_t channel, bool issuesToken, int64_t runs) {
  state.addOperands(tile);
  state.addAttribute("direction", integerAttr(builder.getContext(), static_cast<int64_t>(direction)));
  state.addAttribute("channel", integerAttr(builder.getContext(), channel));
  buildTask(builder, state, issuesToken, runs);
}

void ConfigureTaskForOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef channel,
                               bool issuesToken, int64_t runs) {
  state.addAttribute("alloc", mlir::FlatSymbolRefAttr::get(builder.getContext(), channel));
  buildTask(builder, state, issuesToken, runs);
}

void AiexDialect::addTaskOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aiex/task_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aiex_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aiex/task_ops.cpp.inc"
