#include "compiler-bridge/dialects/aie/dma_ops.h"

#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include <array>
#include <numeric>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aie_ir {
namespace {

using Operands = llvm::SmallVector<mlir::OpAsmParser::UnresolvedOperand>;

/// The groups of a descriptor's operands.
enum Segment : uint8_t { Buffer, Offset, Length, Sizes, Strides, Id, Segments };

/// A descriptor while it is read.
struct ParsedBd {
  std::array<Operands, Segments> operands;
  DmaBdOp::Properties& fields;
};

void setDimensions(DmaBdOp::Properties& fields, mlir::MLIRContext* context, const Dimensions& dimensions) {
  if (dimensions.empty()) return;
  llvm::SmallVector<int64_t> sizes;
  llvm::SmallVector<int64_t> strides;
  for (const auto& [size, stride] : dimensions) {
    sizes.push_back(size);
    strides.push_back(stride);
  }
  fields.static_sizes = mlir::DenseI64ArrayAttr::get(context, sizes);
  fields.static_strides = mlir::DenseI64ArrayAttr::get(context, strides);
}

/// `, offset, length, dimensions, padding, pad_value = 0`, of which any tail may be missing.
mlir::ParseResult parsePositional(mlir::OpAsmParser& parser, ParsedBd& bd) {
  while (mlir::succeeded(parser.parseOptionalComma())) {
    const llvm::StringRef next(parser.getCurrentLocation().getPointer(), 1);
    mlir::ParseResult result = mlir::success();
    if (mlir::succeeded(parser.parseOptionalKeyword("pad_value"))) {
      result = mlir::failure(parser.parseEqual() || parseInteger(parser, bd.fields.pad_value));
    } else if (next != "[" && next != "#" && !bd.fields.static_len) {
      result = parseInteger(parser, bd.fields.static_offset ? bd.fields.static_len : bd.fields.static_offset);
    } else if (bd.fields.dimensions) {
      result = parser.parseCustomAttributeWithFallback(bd.fields.pad_dimensions);
    } else {
      result = parser.parseCustomAttributeWithFallback(bd.fields.dimensions);
    }
    if (result) return mlir::failure();
  }
  setDimensions(bd.fields, parser.getContext(), dimensionsOf(std::exchange(bd.fields.dimensions, {})));
  return mlir::success();
}

/// `offset = 0 len = %n sizes = [...] strides = [...] pad [...]`, each optional.
mlir::ParseResult parseNamed(mlir::OpAsmParser& parser, ParsedBd& bd) {
  const auto has = [&](llvm::StringRef key) { return mlir::succeeded(parser.parseOptionalKeyword(key)); };
  const auto scalar = [&](llvm::StringRef key, Segment segment, mlir::IntegerAttr& literal) {
    return has(key) && (parser.parseEqual() || parseScalar(parser, bd.operands[segment], literal));
  };
  const auto list = [&](llvm::StringRef key, Segment segment, mlir::DenseI64ArrayAttr& literals) {
    return has(key) &&
           (parser.parseEqual() || mlir::parseDynamicIndexList(parser, bd.operands[segment], literals));
  };
  return mlir::failure(
      scalar("offset", Offset, bd.fields.static_offset) || scalar("len", Length, bd.fields.static_len) ||
      list("sizes", Sizes, bd.fields.static_sizes) || list("strides", Strides, bd.fields.static_strides) ||
      (has("pad") && parser.parseCustomAttributeWithFallback(bd.fields.pad_dimensions)));
}

mlir::ValueRange operandsOf(DmaBdOp op, Segment segment) {
  const llvm::ArrayRef<int32_t> counts = op.getOperandSegmentSizes().value_or(llvm::ArrayRef<int32_t>());
  if (segment >= counts.size()) return {};
  return op->getOperands().slice(std::reduce(counts.begin(), counts.begin() + segment), counts[segment]);
}

llvm::ArrayRef<int64_t> listOf(mlir::DenseI64ArrayAttr list) {
  return list ? list.asArrayRef() : llvm::ArrayRef<int64_t>();
}

void printPositional(mlir::OpAsmPrinter& printer, DmaBdOp op) {
  printer << ", " << op.getStaticOffset().value_or(0) << ", " << *op.getStaticLen();
  Dimensions dimensions;
  for (const auto [size, stride] :
       llvm::zip(listOf(op.getStaticSizesAttr()), listOf(op.getStaticStridesAttr()))) {
    dimensions.push_back({size, stride});
  }
  if (dimensions.empty() && !op.getPadDimensionsAttr()) return;
  printer << ", ";
  dimensionsAttr(op.getContext(), dimensions).print(printer);
  if (!op.getPadDimensionsAttr()) return;
  printer << ", ";
  op.getPadDimensionsAttr().print(printer);
}

void printNamed(mlir::OpAsmPrinter& printer, DmaBdOp op) {
  const auto scalar = [&](llvm::StringRef key, Segment segment, mlir::IntegerAttr literal) {
    if (!literal && operandsOf(op, segment).empty()) return;
    printer << ' ' << key << " = ";
    printScalar(printer, op, operandsOf(op, segment), literal);
  };
  const auto list = [&](llvm::StringRef key, Segment segment, mlir::DenseI64ArrayAttr literals) {
    if (!literals) return;
    printer << ' ' << key << " = [";
    llvm::interleaveComma(mlir::getMixedValues(literals, operandsOf(op, segment), op.getContext()), printer,
                          [&](mlir::OpFoldResult entry) {
                            if (const auto value = mlir::dyn_cast<mlir::Value>(entry)) {
                              printer << value;
                            } else {
                              printer << *mlir::getConstantIntValue(entry);
                            }
                          });
    printer << ']';
  };
  scalar("offset", Offset, op.getStaticOffsetAttr());
  scalar("len", Length, op.getStaticLenAttr());
  list("sizes", Sizes, op.getStaticSizesAttr());
  list("strides", Strides, op.getStaticStridesAttr());
  if (!op.getPadDimensionsAttr()) return;
  printer << " pad ";
  op.getPadDimensionsAttr().print(printer);
}

mlir::ParseResult parseReference(mlir::OpAsmParser& parser, mlir::Attribute& reference) {
  mlir::StringAttr name;
  if (parser.parseSymbolName(name)) return mlir::failure();
  reference = mlir::FlatSymbolRefAttr::get(name);
  return mlir::success();
}

void printReference(mlir::OpAsmPrinter& printer, ShimDmaAllocationOp op, mlir::Attribute) {
  printer.printSymbolName(op.getName());
}

/// `%tile, MM2S, 0` or `MM2S, 0, column`, and then perhaps a header.
mlir::ParseResult parseShimChannel(mlir::OpAsmParser& parser,
                                   std::optional<mlir::OpAsmParser::UnresolvedOperand>& tile,
                                   mlir::IntegerAttr& direction, mlir::IntegerAttr& channel,
                                   mlir::IntegerAttr& column, PacketAttr& packet) {
  mlir::OpAsmParser::UnresolvedOperand operand;
  if (const auto result = parser.parseOptionalOperand(operand); result.has_value()) {
    if (mlir::failed(*result) || parser.parseComma()) return mlir::failure();
    tile = operand;
  }
  return mlir::failure(
      parseDirection(parser, direction) || parser.parseComma() || parseInteger(parser, channel) ||
      (!tile && (parser.parseComma() || parseInteger(parser, column))) ||
      (mlir::succeeded(parser.parseOptionalComma()) && parser.parseCustomAttributeWithFallback(packet)));
}

void printShimChannel(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::Value tile,
                      mlir::IntegerAttr direction, mlir::IntegerAttr channel, mlir::IntegerAttr column,
                      PacketAttr packet) {
  if (tile) printer << tile << ", ";
  printDirection(printer, op, direction);
  printer << ", " << integerOf(channel);
  if (!tile && column) printer << ", " << integerOf(column);
  if (!packet) return;
  printer << ", ";
  packet.print(printer);
}

int64_t runsOf(mlir::Operation* op, std::optional<int64_t> repeatCount) {
  if (!repeatCount) return 1;
  auto device = op->getParentOfType<DeviceOp>();
  return device && device.isFromIree() ? *repeatCount : std::min(*repeatCount, INT64_MAX - 1) + 1;
}

}  // namespace

void DmaStartOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, aie::Direction direction,
                       int64_t channel, mlir::Block* dest, mlir::Block* chain, int64_t runs) {
  state.addAttribute("channel_dir", integerAttr(builder.getContext(), static_cast<int64_t>(direction)));
  state.addAttribute("channel_index", integerAttr(builder.getContext(), channel));
  if (runs != 1) state.addAttribute("repeat_count", integerAttr(builder.getContext(), runs - 1));
  state.addSuccessors({dest, chain});
  state.addTypes(builder.getI1Type());
}

int64_t DmaStartOp::getRuns() { return runsOf(*this, getRepeatCount()); }

int64_t DmaOp::getRuns() { return runsOf(*this, getRepeatCount()); }

void DmaBdOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, mlir::Value buffer,
                    const pattern::Strided& access, int64_t length, llvm::ArrayRef<aie::Padding> padding) {
  state.addOperands(buffer);
  auto& fields = state.getOrAddProperties<Properties>();
  fields.static_offset = integerAttr(builder.getContext(), access.offset);
  fields.static_len = integerAttr(builder.getContext(), length);
  setDimensions(fields, builder.getContext(), access.dimensions);
  if (!padding.empty()) fields.pad_dimensions = paddingAttr(builder.getContext(), padding);
}

mlir::ParseResult DmaBdOp::parse(mlir::OpAsmParser& parser, mlir::OperationState& state) {
  ParsedBd bd = {.fields = state.getOrAddProperties<Properties>()};
  mlir::Builder& builder = parser.getBuilder();
  std::array<mlir::Type, Segments> types = {mlir::Type(),         builder.getI32Type(), builder.getI32Type(),
                                            builder.getI64Type(), builder.getI64Type(), builder.getI32Type()};
  if (parser.parseLParen() || parser.parseOperand(bd.operands[Buffer].emplace_back()) ||
      parser.parseColonType(types[Buffer]) || parsePositional(parser, bd) || parseNamed(parser, bd) ||
      parser.parseRParen() ||
      (mlir::succeeded(parser.parseOptionalKeyword("bd_id_val")) &&
       (parser.parseOperand(bd.operands[Id].emplace_back()) || parser.parseColonType(types[Id]))) ||
      parser.parseOptionalAttrDict(state.attributes)) {
    return mlir::failure();
  }
  llvm::SmallVector<int32_t> counts;
  for (const auto [operands, type] : llvm::zip(bd.operands, types)) {
    if (parser.resolveOperands(operands, type, state.operands)) return mlir::failure();
    counts.push_back(static_cast<int32_t>(operands.size()));
  }
  if (state.operands.size() > 1) bd.fields.operandSegmentSizes = builder.getDenseI32ArrayAttr(counts);
  return verifyInherentAttrs(state.name, state.attributes,
                             [&] { return parser.emitError(parser.getNameLoc(), "'aie.dma_bd' op "); });
}

void DmaBdOp::print(mlir::OpAsmPrinter& printer) {
  printer << '(' << getBuffer() << " : " << getBuffer().getType();
  if (getDynamic().empty() && getStaticLen()) {
    printPositional(printer, *this);
  } else {
    printNamed(printer, *this);
  }
  printer << ')';
  for (const mlir::Value id : operandsOf(*this, Id)) printer << " bd_id_val " << id << " : " << id.getType();
  printer.printOptionalAttrDict((*this)->getAttrs(), {"operandSegmentSizes", "static_offset", "static_len",
                                                      "static_sizes", "static_strides", "pad_dimensions"});
}

mlir::LogicalResult DmaBdOp::verify() {
  const llvm::ArrayRef<int32_t> counts = getOperandSegmentSizes().value_or(llvm::ArrayRef<int32_t>());
  const auto isOutside = [&](int32_t count) {
    return count < 0 || count > static_cast<int64_t>(getNumOperands());
  };
  if (counts.empty() ? !getDynamic().empty()
                     : counts.front() != 1 || counts.size() > Segments || llvm::any_of(counts, isOutside) ||
                           std::reduce(counts.begin(), counts.end(), int64_t{0}) != getNumOperands()) {
    return emitOpError("has operands that operandSegmentSizes does not account for");
  }
  const llvm::ArrayRef<int64_t> sizes = listOf(getStaticSizesAttr());
  const llvm::ArrayRef<int64_t> strides = listOf(getStaticStridesAttr());
  if (sizes.size() != strides.size()) {
    return emitOpError("has ") << sizes.size() << " sizes and " << strides.size() << " strides";
  }
  const auto fits = [&](llvm::ArrayRef<int64_t> list, Segment segment) {
    return static_cast<size_t>(llvm::count(list, mlir::ShapedType::kDynamic)) ==
           operandsOf(*this, segment).size();
  };
  if (!fits(sizes, Sizes) || !fits(strides, Strides))
    return emitOpError("needs one operand for each dynamic entry");
  return mlir::success();
}

Transfer DmaBdOp::getTransfer() {
  const auto scalar = [&](Segment segment, std::optional<int64_t> literal) -> mlir::OpFoldResult {
    if (!operandsOf(*this, segment).empty()) return operandsOf(*this, segment).front();
    return literal ? integerAttr(getContext(), *literal) : nullptr;
  };
  Transfer transfer = {
      .offset = scalar(Offset, getStaticOffset().value_or(getOffset().value_or(0))),
      .length = scalar(Length, getStaticLen() ? getStaticLen() : getLen()),
      .sizes = mlir::getMixedValues(listOf(getStaticSizesAttr()), operandsOf(*this, Sizes), getContext()),
      .strides =
          mlir::getMixedValues(listOf(getStaticStridesAttr()), operandsOf(*this, Strides), getContext()),
      .id = scalar(Id, getBdId())};
  if (!transfer.sizes.empty()) return transfer;
  for (const auto& [size, stride] : dimensionsOf(getDimensionsAttr())) {
    transfer.sizes.push_back(integerAttr(getContext(), size));
    transfer.strides.push_back(integerAttr(getContext(), stride));
  }
  return transfer;
}

void ShimDmaAllocationOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef name,
                                mlir::Value tile, aie::Direction direction, int64_t channel) {
  state.addOperands(tile);
  state.addAttribute("sym_name", mlir::FlatSymbolRefAttr::get(builder.getContext(), name));
  state.addAttribute("channel_dir", integerAttr(builder.getContext(), static_cast<int64_t>(direction)));
  state.addAttribute("channel_index", integerAttr(builder.getContext(), channel));
}

llvm::StringRef ShimDmaAllocationOp::getName() {
  if (const auto name = mlir::dyn_cast<mlir::StringAttr>(getSymNameAttr())) return name;
  return mlir::cast<mlir::FlatSymbolRefAttr>(getSymNameAttr()).getValue();
}

void AieDialect::addDmaOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aie/dma_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aie_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/dma_ops.cpp.inc"
