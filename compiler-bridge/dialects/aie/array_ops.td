include "compiler-bridge/dialects/aie/base.td"

def DeviceOp : Aie_Op<"device", [HasParent<"::mlir::ModuleOp">, IsolatedFromAbove, NoTerminator, SingleBlock,
                                 SymbolTable]> {
  let summary = "One configuration of an array";
  let arguments = (ins AnyAttr:$device, OptionalAttr<StrAttr>:$sym_name);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat =
      "`(` custom<Device>($device) `)` `` custom<OptionalName>($sym_name) $bodyRegion attr-dict";
  let hasRegionVerifier = 1;
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$machine)>];
  let extraClassDeclaration = [{
    /// As written: "npu1_1col". Empty for a number that names no device.
    ::llvm::StringRef getMachine();
    /// Whether iree-amd-aie wrote it, whose `repeat_count` counts every run.
    bool isFromIree();
  }];
}

def EndOp : Aie_Op<"end", [Terminator]> {
  let summary = "Ends a core's program, a chain of descriptors or a list";
  let assemblyFormat = "attr-dict";
}

def TileOp : Aie_Op<"tile", [DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "The tile at a column and a row";
  let arguments = (ins Int:$col, Int:$row, OptionalAttr<StrAttr>:$allocation_scheme);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $col `,` $row `)` attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "int64_t":$column, "int64_t":$row)>];
}

def LogicalTileOp : Aie_Op<"logical_tile"> {
  let summary = "A tile whose place is left open, wholly or in part";
  let arguments = (ins TileType:$tile_type, OptionalInt:$col, OptionalInt:$row,
                       OptionalAttr<StrAttr>:$allocation_scheme);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    `<` custom<TileType>($tile_type) `>` `` `(` custom<Coordinate>($col) `,` custom<Coordinate>($row) `)`
    attr-dict
  }];
}

def BufferOp : Aie_Op<"buffer"> {
  let summary = "Memory on a tile";
  let arguments = (ins Index:$tile, OptionalAttr<StrAttr>:$sym_name, OptionalInt:$address,
                       OptionalInt:$mem_bank, OptionalAttr<ElementsAttr>:$initial_value);
  let results = (outs AnyStaticShapeMemRef:$buffer);
  let assemblyFormat = [{
    `(` $tile `)` attr-dict `:` type($buffer) `` custom<InitialValue>(ref(type($buffer)), $initial_value)
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::MemRefType":$type, "::mlir::Value":$tile,
                                 CArg<"::llvm::StringRef", "{}">:$name)>];
}

def ExternalBufferOp : Aie_Op<"external_buffer"> {
  let summary = "Host memory that no argument stands for";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_name, OptionalInt:$address);
  let results = (outs AnyStaticShapeMemRef:$buffer);
  let assemblyFormat = "attr-dict `:` type($buffer)";
}

def LockOp : Aie_Op<"lock"> {
  let summary = "A counting semaphore on a tile";
  let arguments = (ins Index:$tile, OptionalInt:$lockID, Zero:$init, OptionalAttr<StrAttr>:$sym_name);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $tile (`,` $lockID^)? `)` attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Value":$tile, "int64_t":$init,
                                 CArg<"::llvm::StringRef", "{}">:$name,
                                 CArg<"std::optional<int64_t>", "{}">:$id)>];
}

def UseLockOp : Aie_Op<"use_lock"> {
  let summary = "Acquires or releases a lock, in a core or around a descriptor";
  let arguments = (ins Index:$lock, LockAction:$action, OptionalInt:$value, Optional<I32>:$dynamicValue,
                       OptionalInt:$blocking, DefaultValuedOptionalAttr<BoolAttr, "true">:$acq_en);
  let assemblyFormat = [{
    `(` $lock `,` custom<LockAction>($action) `` custom<LockValue>($dynamicValue, $value, $blocking) `)`
    attr-dict
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::mlir::Value":$lock, "::tilegauge::aie::LockAction":$action,
                                 "int64_t":$value)>];
  let extraClassDeclaration = [{
    /// The value, however it is spelt.
    ::mlir::OpFoldResult getAmount();
  }];
}

def CoreOp : Aie_Op<"core", [AutomaticAllocationScope]> {
  let summary = "The program of a tile's core";
  let arguments = (ins Index:$tile, DefaultValuedOptionalAttr<Int, "1024">:$stack_size,
                       OptionalAttr<StrAttr>:$link_with, OptionalAttr<StrAttr>:$elf_file,
                       OptionalAttr<BoolAttr>:$dynamic_objfifo_lowering);
  let results = (outs Index:$result);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "`(` $tile `)` $body attr-dict";
  let skipDefaultBuilders = 1;
  // With one empty block, which needs an `aie.end`.
  let builders = [OpBuilder<(ins "::mlir::Value":$tile), "buildOnTile($_state, tile);">];
}

def EventOp : Aie_Op<"event"> {
  let summary = "Raises an event for the trace unit";
  let arguments = (ins Int:$val);
  let assemblyFormat = "`(` $val `)` attr-dict";
}

def GetStreamOp : Aie_Op<"get_stream"> {
  let summary = "Reads the core's stream port";
  let arguments = (ins AnyInteger:$channel);
  let results = (outs AnyTypeOf<[F32, I32, I<128>]>:$value);
  let assemblyFormat = "`(` $channel `:` type($channel) `)` attr-dict `:` type($value)";
}

def PutStreamOp : Aie_Op<"put_stream"> {
  let summary = "Writes the core's stream port";
  let arguments = (ins AnyInteger:$channel, AnyTypeOf<[F32, I32, I<128>]>:$value);
  let assemblyFormat = "`(` $channel `:` type($channel) `,` $value `:` type($value) `)` attr-dict";
}

def GetCascadeOp : Aie_Op<"get_cascade"> {
  let summary = "Reads the cascade";
  let results = (outs AnyType:$value);
  let assemblyFormat = "`(` `)` attr-dict `:` type($value)";
}

def PutCascadeOp : Aie_Op<"put_cascade"> {
  let summary = "Writes the cascade";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "`(` $value `:` type($value) `)` attr-dict";
}

def TraceOp : Aie_Op<"trace", [NoTerminator, SingleBlock]> {
  let summary = "What a tile's trace unit records";
  let arguments = (ins Index:$tile, SymbolNameAttr:$sym_name, OptionalInt:$buffer_size);
  let regions = (region SizedRegion<1>:$settings);
  let assemblyFormat = "$sym_name `(` $tile `)` (`buffer_size` `=` $buffer_size^)? $settings attr-dict";
}

def RuntimeSequenceOp : Aie_Op<"runtime_sequence", [NoTerminator, SingleBlock]> {
  let summary = "The controller's program for one call. Its arguments are host buffers and scalars";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_name);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "`` custom<OptionalName>($sym_name) `` custom<Body>($bodyRegion) attr-dict";
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::TypeRange":$arguments)>];
  let extraClassDeclaration = [{
    ::llvm::StringRef getName() { return getSymName().value_or("sequence"); }
  }];
}
