#include "compiler-bridge/dialects/aie/objectfifo_ops.h"

#include <array>

#include "compiler-bridge/dialects/aie/syntax.h"

namespace tilegauge::compiler::aie_ir {
namespace {

using Operand = mlir::OpAsmParser::UnresolvedOperand;

constexpr std::array<llvm::StringRef, 2> kPorts = {"Produce", "Consume"};

/// A tile, and its dimensions after a keyword or that keyword's older name.
mlir::ParseResult parseEnd(mlir::OpAsmParser& parser, Operand& tile, DimensionsAttr& dimensions,
                           llvm::ArrayRef<llvm::StringRef> keywords) {
  if (parser.parseOperand(tile)) return mlir::failure();
  llvm::StringRef keyword;
  if (mlir::failed(parser.parseOptionalKeyword(&keyword, keywords))) return mlir::success();
  return parser.parseCustomAttributeWithFallback(dimensions);
}

void printEnd(mlir::OpAsmPrinter& printer, mlir::Value tile, DimensionsAttr dimensions,
              llvm::StringRef keyword) {
  printer << tile;
  if (dimensionsOf(dimensions).empty()) return;
  printer << ' ' << keyword << ' ';
  dimensions.print(printer);
}

mlir::ParseResult parseProducer(mlir::OpAsmParser& parser, Operand& tile, DimensionsAttr& dimensions) {
  return parseEnd(parser, tile, dimensions, {"dimensionsToStream", "toStream"});
}

void printProducer(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::Value tile,
                   DimensionsAttr dimensions) {
  printEnd(printer, tile, dimensions, "dimensionsToStream");
}

mlir::ParseResult parseConsumers(mlir::OpAsmParser& parser, llvm::SmallVectorImpl<Operand>& tiles,
                                 DimensionListsAttr& dimensions) {
  llvm::SmallVector<DimensionsAttr> lists;
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Braces, [&] {
        lists.push_back(dimensionsAttr(parser.getContext(), {}));
        return parseEnd(parser, tiles.emplace_back(), lists.back(), {"dimensionsFromStream", "fromStream"});
      })) {
    return mlir::failure();
  }
  dimensions = DimensionListsAttr::get(parser.getContext(), lists);
  return mlir::success();
}

void printConsumers(mlir::OpAsmPrinter& printer, ObjectFifoOp op, mlir::ValueRange tiles,
                    DimensionListsAttr) {
  printer << '{';
  for (const auto [index, tile] : llvm::enumerate(tiles)) {
    if (index > 0) printer << ", ";
    printEnd(printer, tile, dimensionsAttr(op.getContext(), op.getFromStream(index)), "dimensionsFromStream");
  }
  printer << '}';
}

/// Two lists or, in older programs, none.
mlir::ParseResult parseOffsets(mlir::OpAsmParser& parser, mlir::ArrayAttr& inputs, mlir::ArrayAttr& outputs) {
  const mlir::OptionalParseResult result = parser.parseOptionalAttribute(inputs);
  return mlir::failure(result.has_value() && (mlir::failed(*result) || parser.parseAttribute(outputs)));
}

void printOffsets(mlir::OpAsmPrinter& printer, LinkOp op, mlir::ArrayAttr, mlir::ArrayAttr) {
  printer << '[';
  llvm::interleaveComma(op.getInputOffsets(), printer);
  printer << "] [";
  llvm::interleaveComma(op.getOutputOffsets(), printer);
  printer << ']';
}

mlir::ParseResult parseFifoPort(mlir::OpAsmParser& parser, mlir::IntegerAttr& port) {
  return parseEnumerator(parser, port, kPorts);
}

void printFifoPort(mlir::OpAsmPrinter& printer, mlir::Operation*, mlir::IntegerAttr port) {
  printer << kPorts[integerOf(port)];
}

mlir::ParseResult parseObjects(mlir::OpAsmParser& parser, mlir::IntegerAttr& count,
                               llvm::SmallVectorImpl<mlir::Type>& types) {
  return mlir::failure(parseInteger(parser, count) || parser.parseRParen() ||
                       parser.parseOptionalColonTypeList(types));
}

void printObjects(mlir::OpAsmPrinter& printer, AcquireOp op, mlir::IntegerAttr, mlir::TypeRange types) {
  printer << op.getCount() << ')';
  if (!types.empty()) printer << " : " << types;
}

llvm::SmallVector<int64_t> integersOf(mlir::ArrayAttr list) {
  if (!list) return {};
  return llvm::map_to_vector(list.getAsRange<mlir::IntegerAttr>(), integerOf);
}

llvm::SmallVector<llvm::StringRef> namesOf(mlir::ArrayAttr list) {
  return llvm::to_vector(list.getAsValueRange<mlir::FlatSymbolRefAttr>());
}

mlir::ArrayAttr referencesTo(mlir::OpBuilder& builder, llvm::ArrayRef<llvm::StringRef> names) {
  llvm::SmallVector<mlir::Attribute> references;
  for (const llvm::StringRef name : names)
    references.push_back(mlir::FlatSymbolRefAttr::get(builder.getContext(), name));
  return builder.getArrayAttr(references);
}

mlir::LogicalResult verifyDepths(ObjectFifoOp op) {
  const size_t ends = op.getConsumerTiles().size() + 1;
  const auto list = mlir::dyn_cast<mlir::ArrayAttr>(op.getElemNumber());
  if (list ? !llvm::all_of(list, isInteger) : !isInteger(op.getElemNumber())) {
    return op.emitOpError("needs an integer or a list of integers for its depth");
  }
  if (list && list.size() != ends) {
    return op.emitOpError("has ") << list.size() << " depths where it needs one, or one for each of its "
                                  << ends << " ends";
  }
  for (const int64_t depth : op.getDepths()) {
    if (depth < 0) return op.emitOpError("has the negative depth ") << depth;
  }
  return mlir::success();
}

mlir::LogicalResult verifyInitialValues(ObjectFifoOp op) {
  const mlir::MemRefType object = op.getObjectType();
  for (const mlir::Attribute value : op.getInitValuesAttr()) {
    const auto elements = mlir::dyn_cast<mlir::ElementsAttr>(value);
    if (!elements || elements.getElementType() != object.getElementType() ||
        elements.getNumElements() != object.getNumElements()) {
      return op.emitOpError("has an initial value that is not one of its objects, ") << object;
    }
  }
  return mlir::success();
}

}  // namespace

void ObjectFifoOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef name,
                         mlir::Value producer, mlir::ValueRange consumers, llvm::ArrayRef<int64_t> depths,
                         mlir::MemRefType object, const Dimensions& toStream,
                         llvm::ArrayRef<Dimensions> fromStream) {
  mlir::MLIRContext* const context = builder.getContext();
  state.addOperands(producer);
  state.addOperands(consumers);
  auto& fields = state.getOrAddProperties<Properties>();
  fields.sym_name = builder.getStringAttr(name);
  const auto counts = llvm::map_to_vector(
      depths, [&](int64_t depth) -> mlir::Attribute { return integerAttr(context, depth); });
  fields.elemNumber = counts.size() == 1 ? counts.front() : builder.getArrayAttr(counts);
  fields.elemType = mlir::TypeAttr::get(ObjectFifoType::get(context, object));
  fields.dimensionsToStream = dimensionsAttr(context, toStream);
  fields.dimensionsFromStreamPerConsumer = DimensionListsAttr::get(
      context,
      llvm::map_to_vector(fromStream, [&](const Dimensions& list) { return dimensionsAttr(context, list); }));
}

mlir::LogicalResult ObjectFifoOp::verify() {
  const size_t consumers = getConsumerTiles().size();
  if (consumers == 0) return emitOpError("has no consumer");
  if (mlir::failed(verifyDepths(*this))) return mlir::failure();
  for (const mlir::MemRefType object : {getObjectType(), getConsumerObjectType()}) {
    if (!object.hasStaticShape()) return emitOpError("needs objects of static size, not ") << object;
  }
  if (getRepeatCount().value_or(1) < 1) {
    return emitOpError("has a repeat_count of ")
           << *getRepeatCount() << "; it counts every send, so 1 is once";
  }
  if (getIterCount().value_or(1) < 1)
    return emitOpError("has an iter_count of ") << *getIterCount() << "; 1 is the least";
  if (static_cast<uint64_t>(getAieStream().value_or(0)) > 2) {
    return emitOpError("needs an aie_stream of 0 (the producer), 1 (the consumer) or 2 (both)");
  }
  if (getConsDmaChannels() && getConsDmaChannels()->size() != consumers) {
    return emitOpError("needs one entry in cons_dma_channels for each of its ") << consumers << " consumers";
  }
  return getInitValuesAttr() ? verifyInitialValues(*this) : mlir::success();
}

llvm::SmallVector<int64_t> ObjectFifoOp::getDepths() {
  if (const auto depth = mlir::dyn_cast<mlir::IntegerAttr>(getElemNumber())) return {integerOf(depth)};
  return integersOf(mlir::cast<mlir::ArrayAttr>(getElemNumber()));
}

mlir::MemRefType ObjectFifoOp::getObjectType() { return getElemType().getObject(); }

mlir::MemRefType ObjectFifoOp::getConsumerObjectType() {
  return getConsumerElemType().value_or(getElemType()).getObject();
}

Dimensions ObjectFifoOp::getToStream() { return dimensionsOf(getDimensionsToStreamAttr()); }

Dimensions ObjectFifoOp::getFromStream(size_t consumer) {
  const DimensionListsAttr lists = getDimensionsFromStreamPerConsumerAttr();
  return lists && consumer < lists.getLists().size() ? dimensionsOf(lists.getLists()[consumer])
                                                     : Dimensions();
}

void LinkOp::build(mlir::OpBuilder& builder, mlir::OperationState& state,
                   llvm::ArrayRef<llvm::StringRef> inputs, llvm::ArrayRef<llvm::StringRef> outputs,
                   llvm::ArrayRef<int64_t> inputOffsets, llvm::ArrayRef<int64_t> outputOffsets) {
  state.addAttribute("fifoIns", referencesTo(builder, inputs));
  state.addAttribute("fifoOuts", referencesTo(builder, outputs));
  state.addAttribute("src_offsets", builder.getI64ArrayAttr(inputOffsets));
  state.addAttribute("dst_offsets", builder.getI64ArrayAttr(outputOffsets));
}

llvm::SmallVector<llvm::StringRef> LinkOp::getInputs() { return namesOf(getFifoIns()); }
llvm::SmallVector<llvm::StringRef> LinkOp::getOutputs() { return namesOf(getFifoOuts()); }
llvm::SmallVector<int64_t> LinkOp::getInputOffsets() { return integersOf(getSrcOffsetsAttr()); }
llvm::SmallVector<int64_t> LinkOp::getOutputOffsets() { return integersOf(getDstOffsetsAttr()); }

void AcquireOp::build(mlir::OpBuilder& builder, mlir::OperationState& state, llvm::StringRef fifo,
                      FifoPort port, int64_t count, mlir::MemRefType object) {
  state.addAttribute("objFifo_name", mlir::FlatSymbolRefAttr::get(builder.getContext(), fifo));
  state.addAttribute("port", integerAttr(builder.getContext(), static_cast<int64_t>(port)));
  state.types.append(count, object);
}

void AieDialect::addObjectFifoOps() {
  addOperations<
#define GET_OP_LIST
#include "compiler-bridge/dialects/aie/objectfifo_ops.cpp.inc"
      >();
}

}  // namespace tilegauge::compiler::aie_ir

#define GET_OP_CLASSES
#include "compiler-bridge/dialects/aie/objectfifo_ops.cpp.inc"
