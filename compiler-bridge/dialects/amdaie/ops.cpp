#include "compiler-bridge/dialects/amdaie/ops.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace tilegauge::amdaie {
namespace {

template <typename Terminator>
void addBody(mlir::OpBuilder& builder, mlir::OperationState& state) {
  const mlir::OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(state.addRegion());
  Terminator::create(builder, state.location);
}

// The terminators are written out, so the ops cannot have the trait itself.
template <typename Terminator, typename Op>
mlir::LogicalResult verifyTerminator(Op op) {
  return mlir::OpTrait::SingleBlockImplicitTerminator<Terminator>::template Impl<Op>::verifyRegionTrait(op);
}

/// The column or row that all these tiles have, or else `unknown`.
std::string commonCoordinate(mlir::ValueRange tiles, unsigned operand, const char* unknown) {
  std::optional<int64_t> common;
  for (const mlir::Value tile : tiles) {
    auto op = tile.getDefiningOp<TileOp>();
    const auto own =
        op && op->getNumOperands() == 2 ? mlir::getConstantIntValue(op->getOperand(operand)) : std::nullopt;
    if (!own || (common && common != own)) return unknown;
    common = own;
  }
  return std::to_string(*common);
}

/// "_2_3", or "_c_3" for several or unknown columns.
std::string placeOf(mlir::ValueRange tiles) {
  if (tiles.empty()) return "";
  return "_" + commonCoordinate(tiles, 0, "c") + "_" + commonCoordinate(tiles, 1, "r");
}

}  // namespace

int64_t LogicalObjectFifoType::getLevel() const {
  const mlir::Attribute space = getElementType().getMemorySpace();
  if (!space) return 0;
  const auto number = llvm::dyn_cast<mlir::IntegerAttr>(space);
  return number ? number.getValue().trySExtValue().value_or(-1) : -1;
}

int64_t LogicalObjectFifoType::getElementBits() const {
  const mlir::Type element = getElementType().getElementType();
  const auto vector = llvm::dyn_cast<mlir::VectorType>(element);
  const mlir::Type scalar = vector ? vector.getElementType() : element;
  return scalar.isIntOrFloat() ? scalar.getIntOrFloatBitWidth() * (vector ? vector.getNumElements() : 1) : 0;
}

std::optional<aie::TileId> tileIdOf(mlir::Value tile) {
  auto op = tile.getDefiningOp<TileOp>();
  if (!op) return std::nullopt;
  const auto column = mlir::getConstantIntValue(op.getCol());
  const auto row = mlir::getConstantIntValue(op.getRow());
  if (!column || !row) return std::nullopt;
  const auto narrow = [](int64_t value) {
    return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
  };
  return aie::TileId{narrow(*column), narrow(*row)};
}

std::optional<aie::TileKind> tileKindOf(Fifo fifo) {
  constexpr std::array kKinds{aie::TileKind::Shim, aie::TileKind::Memory, aie::TileKind::Core};
  const int64_t level = fifo ? fifo.getType().getLevel() : -1;
  if (level < 0 || level >= std::ssize(kKinds)) return std::nullopt;
  return kKinds[level];
}

void WorkgroupOp::build(mlir::OpBuilder& builder, mlir::OperationState& state) {
  addBody<ControlCodeOp>(builder, state);
}

ControlCodeOp WorkgroupOp::getControlCode() { return llvm::cast<ControlCodeOp>(getBody()->back()); }

mlir::LogicalResult WorkgroupOp::verify() { return verifyTerminator<ControlCodeOp>(*this); }

void ControlCodeOp::build(mlir::OpBuilder& builder, mlir::OperationState& state) {
  addBody<EndOp>(builder, state);
}

mlir::LogicalResult ControlCodeOp::verify() { return verifyTerminator<EndOp>(*this); }

void CoreOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value tile,
                   mlir::ValueRange inputs, mlir::ValueRange outputs) {
  state.addOperands(tile);
  state.addOperands(inputs);
  state.addOperands(outputs);
  state.getOrAddProperties<Properties>().operandSegmentSizes = {1, static_cast<int32_t>(inputs.size()),
                                                                static_cast<int32_t>(outputs.size())};
  state.addTypes(builder.getIndexType());
  addBody<EndOp>(builder, state);
}

mlir::LogicalResult CoreOp::verify() { return verifyTerminator<EndOp>(*this); }

void TileOp::getAsmResultNames(mlir::OpAsmSetValueNameFn setName) {
  const std::string place = placeOf(getOperation()->getResults());
  setName(getResult(), place == "_c_r" ? "tile" : "tile" + place);
}

mlir::LogicalResult FlowOp::verify() {
  if (getSources().size() > 1 && getTargets().size() > 1)
    return emitOpError("multiple source and multiple targets is unsupported");
  if (getIsPacketFlow()) return mlir::success();
  if (getPacketId()) return emitOpError("packet ID can only be set for packet flows");
  if (getKeepPktHeader()) return emitOpError("keep_pkt_header can only be set for packet flows");
  return mlir::success();
}

void LogicalObjectFifoFromMemrefOp::getAsmResultNames(mlir::OpAsmSetValueNameFn setName) {
  setName(getOutput(), "lof" + placeOf(getTiles()));
}

mlir::LogicalResult LogicalObjectFifoFromMemrefOp::canonicalize(LogicalObjectFifoFromMemrefOp op,
                                                                mlir::PatternRewriter& rewriter) {
  // In one order, equal fifos are common subexpressions.
  llvm::SmallVector<mlir::Value> tiles = op.getTiles();
  if (!llvm::all_of(tiles, [](mlir::Value tile) { return tileIdOf(tile).has_value(); }))
    return mlir::failure();
  llvm::sort(tiles, [](mlir::Value a, mlir::Value b) { return *tileIdOf(a) < *tileIdOf(b); });
  tiles.erase(llvm::unique(tiles, [](mlir::Value a, mlir::Value b) { return tileIdOf(a) == tileIdOf(b); }),
              tiles.end());
  if (llvm::equal(tiles, op.getTiles())) return mlir::failure();
  rewriter.modifyOpInPlace(op, [&] { op.getTilesMutable().assign(tiles); });
  return mlir::success();
}

llvm::SmallVector<mlir::Value> LogicalObjectFifoFromBuffersOp::getHolders() {
  llvm::SetVector<mlir::Value, llvm::SmallVector<mlir::Value>> tiles;
  for (const mlir::Value buffer : getBuffers()) {
    if (auto op = buffer.getDefiningOp<BufferOp>()) tiles.insert(op.getTile());
  }
  return tiles.takeVector();
}

mlir::LogicalResult NpuPushToQueueOp::verify() {
  if (getRepeatCount() == 0) return emitOpError("repeat_count must be greater than or equal to 1");
  return mlir::success();
}

mlir::LogicalResult NpuControlPacketOp::verify() {
  if (!getData()) return mlir::success();
  const auto array = llvm::dyn_cast<mlir::DenseI32ArrayAttr>(*getData());
  const int64_t words = array ? array.size() : llvm::cast<mlir::ElementsAttr>(*getData()).getNumElements();
  if (words == getLength()) return mlir::success();
  return emitOpError("data length does not match the specified `length` attribute: ")
         << words << " words where " << getLength() << " are needed";
}

}  // namespace tilegauge::amdaie
