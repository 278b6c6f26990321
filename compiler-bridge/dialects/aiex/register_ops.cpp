#include "compiler-bridge/dialects/aiex/register_ops.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aiex_ir {
namespace {

using aie_ir::integerAttr;
// NOLINTBEGIN(misc-unused-using-decls): the generated code calls them.
using aie_ir::parseDirection;
using aie_ir::parseScalar;
using aie_ir::printDirection;
using aie_ir::printScalar;
// NOLINTEND(misc-unused-using-decls)
using Operands = llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand>;

mlir::LogicalResult verifyScalars(mlir::Operation* op, mlir::ValueRange values,
                                  llvm::ArrayRef<llvm::StringRef> names) {
  if (values.size() == names.size()) return mlir::success();
  if (!values.empty()) return op->emitOpError("needs the operands ") << llvm::join(names, ", ");
  for (const llvm::StringRef name : names) {
    if (!op->getAttr(name)) return op->emitOpError("requires attribute '") << name << "'";
  }
  return mlir::success();
}

llvm::SmallVector<mlir::OpFoldResult> scalarsOf(mlir::Operation* op, mlir::ValueRange values,
                                                llvm::ArrayRef<llvm::StringRef> names) {
  llvm::SmallVector<mlir::OpFoldResult> scalars(values.begin(), values.end());
  if (!scalars.empty()) return scalars;
  for (const llvm::StringRef name : names) scalars.push_back(op->getAttr(name));
  return scalars;
}

/// `bd_id %id repeat %count`, which are stored the other way round.
mlir::ParseResult parseTask(mlir::OpAsmParser& parser, Operands& values) {
  if (mlir::failed(parser.parseOptionalKeyword("bd_id"))) return mlir::success();
  values.resize(2);
  return mlir::failure(parser.parseOperand(values[1]) || parser.parseKeyword("repeat") ||
                       parser.parseOperand(values[0]));
}

void printTask(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::ValueRange values) {
  if (!values.empty()) printer << " bd_id " << values[1] << " repeat " << values[0];
}

/// `(%plus : i32) addr %register : i32 buffer %b : memref<...>`, each optional.
mlir::ParseResult parsePatch(mlir::OpAsmParser& parser, Operands& values,
                             llvm::SmallVectorImpl<mlir::Type>& types) {
  const auto parse = [&] {
    return parser.parseOperand(values.emplace_back()) || parser.parseColonType(types.emplace_back());
  };
  if (mlir::failed(parser.parseOptionalLParen())) return mlir::success();
  if (parse() || parser.parseRParen()) return mlir::failure();
  if (mlir::succeeded(parser.parseOptionalKeyword("addr"))) {
    if (parse()) return mlir::failure();
    std::swap(values[0], values[1]);
    std::swap(types[0], types[1]);
  }
  return mlir::failure(mlir::succeeded(parser.parseOptionalKeyword("buffer")) && parse());
}

void printPatch(mlir::OpAsmPrinter& printer, AddressPatchOp op, mlir::ValueRange values, mlir::TypeRange) {
  if (values.empty()) return;
  const auto print = [&](llvm::StringRef before, mlir::OpFoldResult field) {
    if (const auto value = mlir::dyn_cast_if_present<mlir::Value>(field)) {
      printer << before << value << " : " << value.getType();
    }
  };
  print("(", op.getPlusBytes());
  printer << ')';
  print(" addr ", op.getRegister());
  print(" buffer ", op.getBuffer());
}

mlir::ValueRange integersOf(AddressPatchOp op) { return op.getValues().drop_back(op.getBuffer() ? 1 : 0); }

void addIntegers(mlir::OperationState& state, llvm::ArrayRef<std::pair<llvm::StringRef, int64_t>> integers) {
  for (const auto& [name, value] : integers) state.addAttribute(name, integerAttr(state.getContext(), value));
}

void addChannel(mlir::OperationState& state, const aie::ChannelId& channel) {
  addIntegers(state, {{"column", channel.tile.column},
                      {"row", channel.tile.row},
                      {"direction", static_cast<int64_t>(channel.direction)},
                      {"channel", channel.index}});
}

}  // namespace

void SyncOp::build(mlir::OpBuilder&, mlir::OperationState& state, const aie::ChannelId& channel,
                   int64_t columns, int64_t rows) {
  addChannel(state, channel);
  addIntegers(state, {{"column_num", columns}, {"row_num", rows}});
}

void PushQueueOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, const aie::ChannelId& channel,
                        int64_t descriptor, int64_t runs, bool issuesToken) {
  addChannel(state, channel);
  addIntegers(state, {{"bd_id", descriptor}, {"repeat_count", runs - 1}});
  state.addAttribute("issue_token", builder.getBoolAttr(issuesToken));
}

void WriteBdOp::build(mlir::OpBuilder&, mlir::OperationState&) {}

void AddressPatchOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, uint32_t address,
                           int64_t argument, int64_t plusBytes) {
  state.addAttribute("addr", builder.getUI32IntegerAttr(address));
  addIntegers(state, {{"arg_idx", argument}, {"arg_plus", plusBytes}});
}

mlir::LogicalResult AddressPatchOp::verify() {
  const mlir::ValueRange integers = integersOf(*this);
  const bool areIntegers =
      llvm::all_of(integers.getTypes(), [](mlir::Type type) { return type.isInteger(); });
  if (!areIntegers || integers.size() > 2 || (integers.empty() && (getBuffer() || !getArgPlus()))) {
    return emitOpError("needs an offset, as an operand or as arg_plus");
  }
  if (getArgIdx().has_value() == (getBuffer() != nullptr))
    return emitOpError("needs either arg_idx or a buffer");
  return mlir::success();
}

mlir::Value AddressPatchOp::getBuffer() {
  const mlir::ValueRange values = getValues();
  return values.empty() || values.back().getType().isInteger() ? mlir::Value() : values.back();
}

mlir::OpFoldResult AddressPatchOp::getRegister() {
  if (integersOf(*this).size() == 2) return getValues().front();
  return getAddrAttr();
}

mlir::OpFoldResult AddressPatchOp::getPlusBytes() {
  if (integersOf(*this).empty()) return getArgPlusAttr();
  return integersOf(*this).back();
}

void AiexDialect::addRegisterOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aiex/register_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aiex_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aiex/register_ops.cpp.inc"
