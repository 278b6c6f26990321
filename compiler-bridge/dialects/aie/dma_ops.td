include "compiler-bridge/dialects/aie/base.td"

class DmaProgramOp<string mnemonic, string tile> : Aie_Op<mnemonic> {
  let summary = "The tasks that the DMA of a " # tile # " is loaded with";
  let arguments = (ins Index:$tile);
  let results = (outs Index:$result);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "`(` $tile `)` $body attr-dict";
  let skipDefaultBuilders = 1;
  // With one empty block.
  let builders = [OpBuilder<(ins "::mlir::Value":$tile), "buildOnTile($_state, tile);">];
}
def MemOp : DmaProgramOp<"mem", "core tile">;
def MemTileDmaOp : DmaProgramOp<"memtile_dma", "memory tile">;
def ShimDmaOp : DmaProgramOp<"shim_dma", "shim tile">;

def DmaStartOp : Aie_Op<"dma_start", [Terminator]> {
  let summary = "Queues the chain that starts at `dest`. Further tasks are at `chain`";
  let arguments = (ins Direction:$channel_dir, Int:$channel_index, OptionalInt:$repeat_count, Zero:$pad_value,
                       UnitAttr:$out_of_order);
  let results = (outs I1:$valid);
  let successors = (successor AnySuccessor:$dest, AnySuccessor:$chain);
  let assemblyFormat = [{
    `(` custom<Direction>($channel_dir) `,` $channel_index `,` $dest `,` $chain
    (`,` `repeat_count` `=` $repeat_count^)? `)` attr-dict
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::tilegauge::aie::Direction":$direction, "int64_t":$channel,
                                 "::mlir::Block*":$dest, "::mlir::Block*":$chain,
                                 CArg<"int64_t", "1">:$runs)>];
  let extraClassDeclaration = [{
    /// 1 is once, in every spelling.
    int64_t getRuns();
  }];
}

def DmaOp : Aie_Op<"dma", [NoTerminator]> {
  let summary = "Queues a chain with one region for each descriptor";
  let arguments = (ins Direction:$channel_dir, Int:$channel_index,
                       DefaultValuedOptionalAttr<BoolAttr, "true">:$loop, OptionalInt:$repeat_count,
                       Zero:$pad_value, UnitAttr:$out_of_order, OptionalAttr<StrAttr>:$sym_name);
  let results = (outs I1:$valid);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bds);
  let assemblyFormat =
      "`(` custom<Direction>($channel_dir) `,` $channel_index `)` attr-dict ` ` `[` $bds `]`";
  let extraClassDeclaration = [{
    /// 1 is once, in every spelling.
    int64_t getRuns();
  }];
}

def DmaBdOp : Aie_Op<"dma_bd"> {
  let summary = "The transfer of one buffer descriptor, in elements";
  // `dynamic` holds the offset, the length, sizes, strides and the id, as `operandSegmentSizes` counts them
  // after the buffer. `offset`, `len` and `dimensions` are the older names of the `static_` attributes.
  let arguments = (ins AnyRankedOrUnrankedMemRef:$buffer, Variadic<AnySignlessIntegerOrIndex>:$dynamic,
                       OptionalAttr<DenseI32ArrayAttr>:$operandSegmentSizes,
                       OptionalInt:$static_offset, OptionalInt:$static_len,
                       OptionalAttr<DenseI64ArrayAttr>:$static_sizes,
                       OptionalAttr<DenseI64ArrayAttr>:$static_strides, OptionalInt:$offset,
                       OptionalInt:$len, OptionalAttr<DimensionsAttr>:$dimensions,
                       OptionalAttr<PaddingAttr>:$pad_dimensions, Zero:$pad_value, OptionalInt:$bd_id,
                       OptionalInt:$next_bd_id, OptionalAttr<PacketAttr>:$packet, Zero:$burst_length,
                       OptionalAttr<IterationAttr>:$iteration, OptionalAttr<AnyAttr>:$offset_parameter);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Value":$buffer, "const ::tilegauge::pattern::Strided&":$access,
                                 "int64_t":$length,
                                 CArg<"::llvm::ArrayRef<::tilegauge::aie::Padding>", "{}">:$padding)>];
  let extraClassDeclaration = [{
    /// The fields, however they are spelt.
    Transfer getTransfer();
  }];
}

def DmaBdPacketOp : Aie_Op<"dma_bd_packet"> {
  let summary = "A header for the descriptor of its block. The normal form has it on the `aie.dma_bd`";
  let arguments = (ins Int:$packet_type, Int:$packet_id);
  let assemblyFormat = "`(` $packet_type `,` $packet_id `)` attr-dict";
}

def NextBdOp : Aie_Op<"next_bd", [Terminator]> {
  let summary = "Names the next descriptor, or a block with only an `aie.end`";
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = "$dest attr-dict";
}

def BdChainOp : Aie_Op<"bd_chain"> {
  let summary = "A chain of descriptors whose buffers and locks are arguments";
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "$sym_name `` custom<Body>($body) attr-dict";
}

def ShimDmaAllocationOp : Aie_Op<"shim_dma_allocation"> {
  let summary = "Names a channel for the runtime sequence. The normal form has a tile for the older `col`";
  // The name is kept as a reference: older programs have a memref.global of the same name.
  let arguments = (ins AnyAttrOf<[FlatSymbolRefAttr, StrAttr]>:$sym_name, Optional<Index>:$tile,
                       Direction:$channel_dir, Int:$channel_index, OptionalInt:$col, Flag:$plio,
                       OptionalAttr<PacketAttr>:$packet);
  let assemblyFormat = [{
    custom<Reference>($sym_name) `(` custom<ShimChannel>($tile, $channel_dir, $channel_index, $col, $packet)
    `)` attr-dict
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::Value":$tile,
                                 "::tilegauge::aie::Direction":$direction, "int64_t":$channel)>];
  let extraClassDeclaration = [{
    ::llvm::StringRef getName();
  }];
}
