#include "compiler-bridge/dialects/aie/array_ops.h"

#include <array>

#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aie_ir {
namespace {

/// As the generic form numbers them, from 1.
constexpr std::array<llvm::StringRef, 16> kDevices = {
    "xcvc1902",  "xcve2302",  "xcve2802",  "npu1",      "npu1_1col", "npu1_2col", "npu1_3col", "npu2",
    "npu2_1col", "npu2_2col", "npu2_3col", "npu2_4col", "npu2_5col", "npu2_6col", "npu2_7col", "xcve3858"};
constexpr std::array<llvm::StringRef, 4> kTileTypes = {"CoreTile", "MemTile", "ShimNOCTile", "ShimPLTile"};
constexpr std::array<llvm::StringRef, 3> kLockActions = {"Acquire", "Release", "AcquireGreaterEqual"};
constexpr std::array<llvm::StringRef, 2> kBlocking = {"NonBlocking", "Blocking"};

mlir::ParseResult parseDevice(mlir::OpAsmParser& parser, mlir::Attribute& device) {
  std::string name;
  if (parser.parseKeywordOrString(&name)) return mlir::failure();
  device = parser.getBuilder().getStringAttr(name);
  return mlir::success();
}

void printDevice(mlir::OpAsmPrinter& printer, DeviceOp op, mlir::Attribute) {
  printer.printKeywordOrString(op.getMachine());
}

mlir::ParseResult parseOptionalName(mlir::OpAsmParser& parser, mlir::StringAttr& name) {
  (void)parser.parseOptionalSymbolName(name);
  return mlir::success();
}

void printOptionalName(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::StringAttr name) {
  if (!name) return;
  printer << ' ';
  printer.printSymbolName(name);
}

mlir::ParseResult parseTileType(mlir::OpAsmParser& parser, mlir::IntegerAttr& type) {
  return parseEnumerator(parser, type, kTileTypes);
}

void printTileType(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr type) {
  printer << kTileTypes[integerOf(type)];
}

mlir::ParseResult parseCoordinate(mlir::OpAsmParser& parser, mlir::IntegerAttr& coordinate) {
  return mlir::succeeded(parser.parseOptionalQuestion()) ? mlir::success() : parseInteger(parser, coordinate);
}

void printCoordinate(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr coordinate) {
  printer << (coordinate ? std::to_string(integerOf(coordinate)) : "?");
}

mlir::ParseResult parseInitialValue(mlir::OpAsmParser& parser, mlir::Type type, mlir::ElementsAttr& value) {
  if (mlir::failed(parser.parseOptionalEqual())) return mlir::success();
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
  if (!memref || !memref.hasStaticShape() || !mlir::TensorType::isValidElementType(memref.getElementType())) {
    return parser.emitError(parser.getNameLoc(),
                            "an initial value needs a memref of numbers with static sizes");
  }
  return parser.parseAttribute(value,
                               mlir::RankedTensorType::get(memref.getShape(), memref.getElementType()));
}

void printInitialValue(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::Type, mlir::ElementsAttr value) {
  if (!value) return;
  printer << " = ";
  printer.printAttributeWithoutType(value);
}

mlir::ParseResult parseLockAction(mlir::OpAsmParser& parser, mlir::IntegerAttr& action) {
  return parseEnumerator(parser, action, kLockActions);
}

void printLockAction(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr action) {
  printer << kLockActions[integerOf(action)];
}

mlir::ParseResult parseLockValue(mlir::OpAsmParser& parser,
                                 std::optional<mlir::OpAsmParser::UnresolvedOperand>& value,
                                 mlir::IntegerAttr& literal, mlir::IntegerAttr& blocking) {
  if (mlir::failed(parser.parseOptionalComma())) return mlir::success();
  llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand, 1> values;
  if (parseScalar(parser, values, literal)) return mlir::failure();
  if (!values.empty()) value = values.front();
  return mlir::failed(parser.parseOptionalComma()) ? mlir::success()
                                                   : parseEnumerator(parser, blocking, kBlocking);
}

void printLockValue(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::Value value,
                    mlir::IntegerAttr literal, mlir::IntegerAttr blocking) {
  printer << ", ";
  printScalar(printer, op, value ? mlir::ValueRange(value) : mlir::ValueRange(),
              literal ? literal : integerAttr(op->getContext(), 1));
  if (blocking) printer << ", " << kBlocking[integerOf(blocking) != 0];
}

void addName(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef name) {
  if (!name.empty()) state.addAttribute("sym_name", builder.getStringAttr(name));
}

}  // namespace

void DeviceOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef machine) {
  state.addAttribute("device", builder.getStringAttr(machine));
  state.addRegion()->emplaceBlock();
}

llvm::StringRef DeviceOp::getMachine() {
  if (const auto name = mlir::dyn_cast<mlir::StringAttr>(getDevice())) return name;
  if (!isEnumerator(getDevice(), kDevices.size() + 1)) return {};
  const int64_t number = integerOf(mlir::cast<mlir::IntegerAttr>(getDevice()));
  return number == 0 ? llvm::StringRef() : kDevices[number - 1];
}

bool DeviceOp::isFromIree() {
  // Only iree-amd-aie gives a lock's value as an i8, or a descriptor's length by name.
  for (LockOp lock : getOps<LockOp>()) {
    if (lock.getInitAttr()) return lock.getInitAttr().getType().isInteger(8);
  }
  if ((*this)->hasAttr("runtime_sequence_name")) return true;
  if (getMachine() != "npu4" && getMachine() != "npu1_4col") return false;
  const auto namesLength = [](mlir::Operation* op) {
    return op->hasAttr("len") ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return walk(namesLength).wasInterrupted();
}

void TileOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, int64_t column, int64_t row) {
  state.addAttribute("col", integerAttr(builder.getContext(), column));
  state.addAttribute("row", integerAttr(builder.getContext(), row));
  state.addTypes(builder.getIndexType());
}

void TileOp::getAsmResultNames(mlir::OpAsmSetValueNameFn setName) {
  setName(getResult(), "tile_" + std::to_string(getCol()) + "_" + std::to_string(getRow()));
}

void BufferOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::MemRefType type,
                     mlir::Value tile, llvm::StringRef name) {
  state.addOperands(tile);
  addName(builder, state, name);
  state.addTypes(type);
}

void LockOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value tile, int64_t init,
                   llvm::StringRef name, std::optional<int64_t> id) {
  state.addOperands(tile);
  state.addAttribute("init", integerAttr(builder.getContext(), init));
  if (id) state.addAttribute("lockID", integerAttr(builder.getContext(), *id));
  addName(builder, state, name);
  state.addTypes(builder.getIndexType());
}

void UseLockOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value lock,
                      aie::LockAction action, int64_t value) {
  state.addOperands(lock);
  state.addAttribute("action", lockActionAttr(builder.getContext(), action));
  state.addAttribute("value", integerAttr(builder.getContext(), value));
}

mlir::OpFoldResult UseLockOp::getAmount() {
  if (getDynamicValue()) return getDynamicValue();
  return integerAttr(getContext(), getValue().value_or(1));
}

void RuntimeSequenceOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef name,
                              mlir::TypeRange arguments) {
  addName(builder, state, name);
  mlir::Block& body = state.addRegion()->emplaceBlock();
  for (const mlir::Type type : arguments) body.addArgument(type, state.location);
}

void AieDialect::addArrayOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aie/array_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aie_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/array_ops.cpp.inc"
