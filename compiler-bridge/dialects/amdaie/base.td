#ifndef TILEGAUGE_AMDAIE_BASE
#define TILEGAUGE_AMDAIE_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def AMDAIE_Dialect : Dialect {
  let name = "amdaie";
  let summary = "Data movement on an AIE array, in the syntax of iree-amd-aie";
  let cppNamespace = "::tilegauge::amdaie";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

class AMDAIE_Op<string mnemonic, list<Trait> traits = []> : Op<AMDAIE_Dialect, mnemonic, traits>;

// The cases are numbered from 0.
class AMDAIE_Enum<string name, string summary, list<string> names>
    : I32EnumAttr<name, summary, !foreach(i, !range(names), I32EnumAttrCase<names[i], i>)> {
  let cppNamespace = AMDAIE_Dialect.cppNamespace;
}

def AMDAIE_Direction : AMDAIE_Enum<"DMAChannelDir", "a channel's direction", ["S2MM", "MM2S"]>;
def AMDAIE_PortType : AMDAIE_Enum<"StrmSwPortType", "a bundle of a stream switch",
    ["CORE", "DMA", "CTRL", "FIFO", "SOUTH", "WEST", "NORTH", "EAST", "TRACE", "UCTRLR", "NOC"]>;
def AMDAIE_LockAction : AMDAIE_Enum<"LockAction", "what is done to a lock",
    ["Acquire", "AcquireGreaterOrEqual", "Release"]>;
def AMDAIE_FifoPort : AMDAIE_Enum<"LogicalObjectFifoPort", "an end of a fifo", ["Produce", "Consume"]>;
def AMDAIE_MemoryAccess : AMDAIE_Enum<"MemoryAccess", "how an object is used", ["None", "Read", "Write", "Any"]>;
def AMDAIE_Opcode : AMDAIE_Enum<"CtrlPktOpcode", "what a control packet does",
    ["write", "read", "write_with_return"]>;

def AMDAIE_ConnectionType : AMDAIE_Enum<"ConnectionType", "how a connection is switched", ["Circuit", "Packet"]> {
  let genSpecializedAttr = 0;
}
def AMDAIE_ConnectionTypeAttr : EnumAttr<AMDAIE_Dialect, AMDAIE_ConnectionType, "connection_type">;

def AMDAIE_BDDimLayoutAttr : AttrDef<AMDAIE_Dialect, "BDDimLayout"> {
  let mnemonic = "bd_dim_layout";
  let parameters = (ins "uint32_t":$size, "uint32_t":$stride);
  let assemblyFormat = "`<` struct(params) `>`";
}
def AMDAIE_BDDimLayoutArrayAttr
    : ArrayOfAttr<AMDAIE_Dialect, "BDDimLayoutArray", "bd_dim_layout_array", "BDDimLayoutAttr">;

def AMDAIE_BDPadLayoutAttr : AttrDef<AMDAIE_Dialect, "BDPadLayout"> {
  let mnemonic = "bd_pad_layout";
  let parameters = (ins "uint32_t":$const_pad_before, "uint32_t":$const_pad_after);
  let assemblyFormat = "`<` struct(params) `>`";
}
def AMDAIE_BDPadLayoutArrayAttr
    : ArrayOfAttr<AMDAIE_Dialect, "BDPadLayoutArray", "bd_pad_layout_array", "BDPadLayoutAttr">;

def AMDAIE_PackingConfigAttr : AttrDef<AMDAIE_Dialect, "PackingConfig"> {
  let summary = "iree-amd-aie's choice of packing, which is kept and not read";
  let mnemonic = "packing_config";
  let parameters = (ins "::mlir::ArrayAttr":$levels);
  let assemblyFormat = "`<` `packing_config` `=` $levels `>`";
}

def AMDAIE_LogicalObjectFifoType : TypeDef<AMDAIE_Dialect, "LogicalObjectFifo"> {
  let summary = "a queue of `depth` buffers";
  let mnemonic = "logicalobjectfifo";
  let parameters = (ins "MemRefType":$element_type, DefaultValuedParameter<"unsigned", "1">:$depth);
  let assemblyFormat = "`<` $element_type (`,` $depth^)? `>`";
  let builders = [TypeBuilderWithInferredContext<(ins "MemRefType":$object, CArg<"unsigned", "1">:$depth),
                                                 "return $_get(object.getContext(), object, depth);">];
  let extraClassDeclaration = [{
    /// 0 is the host, 1 a memory tile and 2 a core tile. -1 if the space is not a number.
    int64_t getLevel() const;
    /// 0 if the elements are no numbers or vectors of them.
    int64_t getElementBits() const;
  }];
}

class AMDAIE_Token<string name, string keyword> : TypeDef<AMDAIE_Dialect, name> { let mnemonic = keyword; }
def AMDAIE_AsyncTokenType : AMDAIE_Token<"AsyncToken", "async_token">;
def AMDAIE_AsyncSourceTokenType : AMDAIE_Token<"AsyncSourceToken", "async_source_token">;
def AMDAIE_AsyncTargetTokenType : AMDAIE_Token<"AsyncTargetToken", "async_target_token">;

#endif
