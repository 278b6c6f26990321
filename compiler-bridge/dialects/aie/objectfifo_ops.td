include "compiler-bridge/dialects/aie/base.td"

def ObjectFifoOp : Aie_Op<"objectfifo"> {
  let summary = "A queue of buffers from one tile to one or more";
  // `repeat_count` counts every time that an object is sent. `aie_stream` puts a core's stream port in place
  // of the DMA: 0 at the producer, 1 at the consumer, 2 at both. In `cons_dma_channels`, -1 leaves the choice
  // open.
  let arguments = (ins SymbolNameAttr:$sym_name, Index:$producerTile, Variadic<Index>:$consumerTiles,
                       AnyAttr:$elemNumber, TypeAttrOf<ObjectFifoType>:$elemType,
                       OptionalAttr<TypeAttrOf<ObjectFifoType>>:$consumerElemType,
                       OptionalAttr<DimensionsAttr>:$dimensionsToStream,
                       OptionalAttr<DimensionListsAttr>:$dimensionsFromStreamPerConsumer,
                       Flag:$via_DMA, Flag:$plio, Flag:$disable_synchronization, OptionalInt:$repeat_count,
                       OptionalInt:$iter_count, OptionalInt:$aie_stream, OptionalInt:$aie_stream_port,
                       OptionalInt:$prod_dma_channel, OptionalAttr<DenseI32ArrayAttr>:$cons_dma_channels,
                       OptionalAttr<ArrayAttr>:$initValues, OptionalAttr<PaddingAttr>:$padDimensions,
                       Zero:$padValue, UnitAttr:$packet, OptionalInt:$packet_id);
  let assemblyFormat = [{
    $sym_name `(` custom<Producer>($producerTile, $dimensionsToStream) `,`
    custom<Consumers>($consumerTiles, $dimensionsFromStreamPerConsumer) `,` $elemNumber `)` attr-dict
    `:` $elemType (`->` $consumerElemType^)? (`=` $initValues^)?
  }];
  let hasVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::Value":$producer,
                                 "::mlir::ValueRange":$consumers, "::llvm::ArrayRef<int64_t>":$depths,
                                 "::mlir::MemRefType":$object, CArg<"const Dimensions&", "{}">:$toStream,
                                 CArg<"::llvm::ArrayRef<Dimensions>", "{}">:$fromStream)>];
  let extraClassDeclaration = [{
    /// One for all ends, or the producer's and then each consumer's.
    ::llvm::SmallVector<int64_t> getDepths();
    ::mlir::MemRefType getObjectType();
    ::mlir::MemRefType getConsumerObjectType();
    Dimensions getToStream();
    Dimensions getFromStream(size_t consumer);
  }];
}

def LinkOp : Aie_Op<"objectfifo.link"> {
  let summary = "Makes fifos share their buffers on the tile where they meet";
  let arguments = (ins FlatSymbolRefArrayAttr:$fifoIns, FlatSymbolRefArrayAttr:$fifoOuts,
                       OptionalAttr<I64ArrayAttr>:$src_offsets, OptionalAttr<I64ArrayAttr>:$dst_offsets);
  let assemblyFormat =
      "$fifoIns `->` $fifoOuts `(` custom<Offsets>($src_offsets, $dst_offsets) `)` attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::ArrayRef<::llvm::StringRef>":$inputs,
                                 "::llvm::ArrayRef<::llvm::StringRef>":$outputs,
                                 CArg<"::llvm::ArrayRef<int64_t>", "{}">:$inputOffsets,
                                 CArg<"::llvm::ArrayRef<int64_t>", "{}">:$outputOffsets)>];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::llvm::StringRef> getInputs();
    ::llvm::SmallVector<::llvm::StringRef> getOutputs();
    ::llvm::SmallVector<int64_t> getInputOffsets();
    ::llvm::SmallVector<int64_t> getOutputOffsets();
  }];
}

def AllocateOp : Aie_Op<"objectfifo.allocate"> {
  let summary = "Puts a fifo's buffers on another tile";
  let arguments = (ins FlatSymbolRefAttr:$objFifo_name, Index:$delegateTile);
  let assemblyFormat = "$objFifo_name `(` $delegateTile `)` attr-dict";
}

def RegisterExternalBuffersOp : Aie_Op<"objectfifo.register_external_buffers"> {
  let summary = "The host buffers at a fifo's shim end";
  let arguments = (ins FlatSymbolRefAttr:$objFifo_name, Index:$tile, Variadic<AnyMemRef>:$externalBuffers);
  let assemblyFormat = [{
    attr-dict $objFifo_name `(` $tile `,` `{` $externalBuffers `}` `)` `:` `(` type($externalBuffers) `)`
  }];
}

def AcquireOp : Aie_Op<"objectfifo.acquire"> {
  let summary =
      "Waits until the core holds so many objects. In the normal form they are its results, oldest first";
  let arguments = (ins FifoPort:$port, FlatSymbolRefAttr:$objFifo_name, OptionalInt:$size);
  let results = (outs Variadic<AnyTypeOf<[AnyMemRef, SubviewType]>>:$objects);
  let assemblyFormat = [{
    attr-dict $objFifo_name `(` custom<FifoPort>($port) `,` custom<Objects>($size, type($objects))
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$fifo, "FifoPort":$port, "int64_t":$count,
                                 "::mlir::MemRefType":$object)>];
  let extraClassDeclaration = [{
    int64_t getCount() { return getSize().value_or(getNumResults()); }
  }];
}

def SubviewAccessOp : Aie_Op<"objectfifo.subview.access"> {
  let summary = "One of the objects held. The normal form has in its place a result of the acquire";
  let arguments = (ins SubviewType:$subview, Int:$index);
  let results = (outs AnyMemRef:$output);
  let assemblyFormat = "$subview `[` $index `]` attr-dict `:` qualified(type($subview)) `->` type($output)";
}

def ReleaseOp : Aie_Op<"objectfifo.release"> {
  let summary = "Hands on the oldest objects that the core holds";
  let arguments = (ins FlatSymbolRefAttr:$objFifo_name, FifoPort:$port, Int:$size);
  let assemblyFormat = "attr-dict $objFifo_name `(` custom<FifoPort>($port) `,` $size `)`";
}
