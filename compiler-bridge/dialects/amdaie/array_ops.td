// The array's resources, and the programs of its cores and DMA engines.

include "compiler-bridge/dialects/amdaie/base.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def AMDAIE_WorkgroupOp : AMDAIE_Op<"workgroup", [SingleBlock]> {
  let summary = "A static design, which its control code ends";
  let arguments = (ins OptionalAttr<AnyAttr>:$npu_instructions);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
  let skipDefaultBuilders = 1;
  // With empty control code.
  let builders = [OpBuilder<(ins)>];
  let extraClassDeclaration = "ControlCodeOp getControlCode();";
  let hasVerifier = 1;
}

def AMDAIE_ControlCodeOp : AMDAIE_Op<"controlcode", [HasParent<"WorkgroupOp">, SingleBlock, Terminator]> {
  let summary = "What the controller executes, in order";
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$region attr-dict";
  let skipDefaultBuilders = 1;
  // With its terminator.
  let builders = [OpBuilder<(ins)>];
  let hasVerifier = 1;
}

def AMDAIE_EndOp : AMDAIE_Op<"end", [Terminator]> {
  let summary = "Ends a core, control code or a chain of descriptors";
  let assemblyFormat = "attr-dict";
}

def AMDAIE_TileOp : AMDAIE_Op<"tile", [Pure, DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "A place in the array";
  let arguments = (ins Index:$col, Index:$row);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $col `,` $row `)` attr-dict";
}

def AMDAIE_CoreOp : AMDAIE_Op<"core", [AttrSizedOperandSegments, SingleBlock]> {
  let summary = "A core's program, with the copies that feed and drain it";
  let arguments = (ins Index:$tile, Variadic<Index>:$input_dmas, Variadic<Index>:$output_dmas,
                       OptionalAttr<I32Attr>:$stack_size, OptionalAttr<StrAttr>:$link_with);
  let results = (outs Index:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `(` $tile `,` `in` `:` `[` $input_dmas `]` `,` `out` `:` `[` $output_dmas `]` `)` $region attr-dict
  }];
  let skipDefaultBuilders = 1;
  // With its terminator.
  let builders = [OpBuilder<(ins "::mlir::Value":$tile, CArg<"::mlir::ValueRange", "{}">:$inputs,
                                 CArg<"::mlir::ValueRange", "{}">:$outputs)>];
  let hasVerifier = 1;
}

def AMDAIE_BufferOp : AMDAIE_Op<"buffer"> {
  let summary = "Memory on a tile";
  let arguments = (ins Index:$tile, OptionalAttr<StrAttr>:$sym_name, OptionalAttr<APIntAttr>:$address,
                       OptionalAttr<APIntAttr>:$mem_bank);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$buffer);
  let assemblyFormat = "`(` $tile `)` attr-dict `:` type($buffer)";
  let builders = [OpBuilder<(ins "::mlir::MemRefType":$type, "::mlir::Value":$tile),
                            "$_state.addOperands(tile); $_state.addTypes(type);">];
}

def AMDAIE_ReferenceToOp : AMDAIE_Op<"reference_to", [SameOperandsAndResultType]> {
  let summary = "Another name for an allocation";
  let arguments = (ins AnyMemRef:$input);
  let results = (outs AnyMemRef:$output);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def AMDAIE_LockOp : AMDAIE_Op<"lock", [Pure]> {
  let summary = "The lock of a tile with the number `value`";
  let arguments = (ins Index:$tile, I8Attr:$value, OptionalAttr<I8Attr>:$init_value);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $tile `(` $value `)` (`,` $init_value^)? `)` attr-dict";
}

def AMDAIE_UseLockOp : AMDAIE_Op<"use_lock"> {
  let summary = "Acquires or releases a lock";
  let arguments = (ins Index:$lock, AMDAIE_LockAction:$action, I8Attr:$value);
  let assemblyFormat = "`(` $lock `,` $action `` `(` $value `)` `)` attr-dict";
}

def AMDAIE_ChannelOp : AMDAIE_Op<"channel", [Pure]> {
  let summary = "The port of a tile with the number `value`";
  let arguments = (ins Index:$tile, ConfinedAttr<I8Attr, [IntNonNegative]>:$value, AMDAIE_PortType:$port_type,
                       AMDAIE_Direction:$direction);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $tile `,` $value `,` `port_type` `=` $port_type `,` `direction` `=` $direction `)` attr-dict";
}

def AMDAIE_FlowOp : AMDAIE_Op<"flow", [AttrSizedOperandSegments]> {
  let summary = "A route between channels";
  let arguments = (ins Variadic<Index>:$sources, Variadic<Index>:$targets, BoolAttr:$is_packet_flow,
                       OptionalAttr<UI8Attr>:$packet_id, OptionalAttr<BoolAttr>:$keep_pkt_header);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` `{` $sources `}` `->` `{` $targets `}` `)` attr-dict";
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$sources, "::mlir::ValueRange":$targets),
                            "build($_builder, $_state, sources, targets, false, nullptr, nullptr);">];
  let hasVerifier = 1;
}

def AMDAIE_BdIdOp : AMDAIE_Op<"bd_id", [Pure]> {
  let summary = "The descriptor of a tile with the number `value`";
  let arguments = (ins Index:$tile, Index:$value);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $tile `,` $value `)` attr-dict";
}

def AMDAIE_DMAStartOp : AMDAIE_Op<"dma_start"> {
  let summary = "Queues a chain of descriptors, one to a block, to run `repeat_count` times";
  let arguments = (ins Index:$channel, Variadic<Index>:$connections, OptionalAttr<I8Attr>:$repeat_count,
                       OptionalAttr<BoolAttr>:$enable_out_of_order);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "`(` $channel `,` `{` $connections `}` `)` $body attr-dict";
}

def AMDAIE_DMABDOp : AMDAIE_Op<"dma_bd"> {
  let summary = "One descriptor, in elements";
  let arguments = (ins AnyMemRef:$buffer, OptionalAttr<I32Attr>:$offset, OptionalAttr<I32Attr>:$len,
                       OptionalAttr<AMDAIE_BDDimLayoutArrayAttr>:$dimensions,
                       OptionalAttr<AMDAIE_BDPadLayoutArrayAttr>:$pad_dimensions, OptionalAttr<I32Attr>:$bd_id,
                       OptionalAttr<I32Attr>:$next_bd_id);
  let assemblyFormat = "`(` $buffer `:` type($buffer) `)` attr-dict";
}

def AMDAIE_DmaBdPacketOp : AMDAIE_Op<"dma_bd_packet"> {
  let summary = "The header that the descriptor of this block sends";
  let arguments = (ins I32Attr:$packet_type, I32Attr:$packet_id, OptionalAttr<I32Attr>:$out_of_order_bd_id);
  let assemblyFormat = "attr-dict";
}

def AMDAIE_NextBDOp : AMDAIE_Op<"next_bd", [Terminator]> {
  let summary = "Goes on with another block's descriptor";
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = "$dest attr-dict";
}
