#ifndef TILEGAUGE_AIE_BASE
#define TILEGAUGE_AIE_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"

// Attributes have mlir-aie's names and enumerators its numbers, so that its generic form reads too.
def Aie_Dialect : Dialect {
  let name = "aie";
  let cppNamespace = "::tilegauge::compiler::aie_ir";
  let summary = "What is loaded into an AIE array";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    std::optional<ParseOpHook> getParseOperationHook(::llvm::StringRef name) const override;
    ::llvm::unique_function<void(::mlir::Operation*, ::mlir::OpAsmPrinter&)> getOperationPrinter(
        ::mlir::Operation* op) const override;

   private:
    void addAttributesAndTypes();
    void addArrayOps();
    void addDmaOps();
    void addObjectFifoOps();
    void addRouteOps();
  }];
}

class Aie_Op<string mnemonic, list<Trait> traits = []> : Op<Aie_Dialect, mnemonic, traits>;

// An integer of any width, since the spellings disagree on widths.
def Int : Attr<CPred<"::tilegauge::compiler::aie_ir::isInteger($_self)">, "an integer of at most 64 bits"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "int64_t";
  let valueType = I32;
  let convertFromStorage = "::tilegauge::compiler::aie_ir::integerOf($_self)";
  let constBuilderCall = "::tilegauge::compiler::aie_ir::integerAttr($_builder.getContext(), $0)";
}
defvar OptionalInt = OptionalAttr<Int>;
defvar Zero = DefaultValuedOptionalAttr<Int, "0">;
defvar Flag = DefaultValuedOptionalAttr<BoolAttr, "false">;

// An enumerator, read as the C++ enumeration of the plain data.
class Enumerator<string type, int count, string what>
    : Attr<CPred<"::tilegauge::compiler::aie_ir::isEnumerator($_self, " # count # ")">, what> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = type;
  let convertFromStorage = "static_cast<" # type # ">($_self.getValue().getZExtValue())";
  let constBuilderCall = "$_builder.getI32IntegerAttr(static_cast<int32_t>($0))";
}
def Direction : Enumerator<"::tilegauge::aie::Direction", 2, "S2MM or MM2S">;
def Bundle : Enumerator<"::tilegauge::aie::Bundle", 11, "a bundle of ports">;
def FifoPort : Enumerator<"::tilegauge::compiler::aie_ir::FifoPort", 2, "Produce or Consume">;
def TileType : Enumerator<"::tilegauge::compiler::aie_ir::TileType", 4, "a type of tile">;
def LockAction : Enumerator<"::tilegauge::aie::LockAction", 3, "an action on a lock"> {
  let convertFromStorage = "::tilegauge::compiler::aie_ir::lockActionOf($_self)";
  let constBuilderCall = "::tilegauge::compiler::aie_ir::lockActionAttr($_builder.getContext(), $0)";
}

class Aie_Attr<string name, string keyword> : AttrDef<Aie_Dialect, name> { let mnemonic = keyword; }

def DimensionsAttr : Aie_Attr<"Dimensions", "bd_dim_layout_array"> {
  let summary = "sizes and strides in elements, outermost first";
  let parameters = (ins ArrayRefParameter<"int64_t">:$pairs);
  let hasCustomAssemblyFormat = 1;
}

def DimensionListsAttr : Aie_Attr<"DimensionLists", "bd_dim_layout_array_array"> {
  let summary = "dimensions for each consumer";
  let parameters = (ins ArrayRefParameter<"DimensionsAttr">:$lists);
  let hasCustomAssemblyFormat = 1;
}

def PaddingAttr : Aie_Attr<"Padding", "bd_pad_layout_array"> {
  let summary = "elements before and after each dimension, outermost first";
  let parameters = (ins ArrayRefParameter<"int64_t">:$pairs);
  let hasCustomAssemblyFormat = 1;
}

def PacketAttr : Aie_Attr<"Packet", "packet_info"> {
  let summary = "a packet header";
  let parameters = (ins "int64_t":$type, "int64_t":$id);
  let hasCustomAssemblyFormat = 1;
}

def IterationAttr : Aie_Attr<"Iteration", "bd_iteration"> {
  let summary = "a descriptor's iteration, in elements";
  let parameters = (ins "int64_t":$size, "int64_t":$stride, "int64_t":$current);
  let assemblyFormat = "`<` struct(params) `>`";
}

class Aie_ObjectsType<string name, string keyword> : TypeDef<Aie_Dialect, name> {
  let mnemonic = keyword;
  let parameters = (ins "::mlir::MemRefType":$object);
  let assemblyFormat = "`<` $object `>`";
}
def ObjectFifoType : Aie_ObjectsType<"ObjectFifo", "objectfifo">;
def SubviewType : Aie_ObjectsType<"Subview", "objectfifosubview">;

#endif
