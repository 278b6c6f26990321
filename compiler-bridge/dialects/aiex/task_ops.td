include "compiler-bridge/dialects/aiex/base.td"

def DmaMemcpyNdOp : Aiex_Op<"npu.dma_memcpy_nd", [AttrSizedOperandSegments]> {
  let summary = "Writes one descriptor of a shim and queues it";
  let arguments = (ins AnyRankedOrUnrankedMemRef:$memref, Variadic<I64>:$offsets, Variadic<I64>:$sizes,
                       Variadic<I64>:$strides, DenseI64ArrayAttr:$static_offsets,
                       DenseI64ArrayAttr:$static_sizes, DenseI64ArrayAttr:$static_strides,
                       OptionalAttr<PacketAttr>:$packet, SymbolRefAttr:$metadata, Int:$id, Flag:$issue_token,
                       Zero:$burst_length, Zero:$d0_zero_before, Zero:$d1_zero_before, Zero:$d2_zero_before,
                       Zero:$d0_zero_after, Zero:$d1_zero_after, Zero:$d2_zero_after,
                       OptionalAttr<AnyAttr>:$offset_parameter);
  let assemblyFormat = [{
    `(` custom<HostBuffer>($memref) `` custom<DynamicIndexList>($offsets, $static_offsets) ``
    custom<DynamicIndexList>($sizes, $static_sizes) `` custom<Strides>($strides, $static_strides)
    (`,` `packet` `=` $packet^)? `)` attr-dict `:` type($memref)
  }];
  let hasVerifier = 1;
  let skipDefaultBuilders = 1;
  // Four of each list, as constants or values of i64.
  let builders = [OpBuilder<(ins "::mlir::Value":$memref, "::llvm::ArrayRef<::mlir::OpFoldResult>":$offsets,
                                 "::llvm::ArrayRef<::mlir::OpFoldResult>":$sizes,
                                 "::llvm::ArrayRef<::mlir::OpFoldResult>":$strides,
                                 "::llvm::StringRef":$channel, "int64_t":$id,
                                 CArg<"bool", "false">:$issuesToken)>];
}

def DmaWaitOp : Aiex_Op<"npu.dma_wait"> {
  let summary = "Takes one token from a named channel";
  let arguments = (ins FlatSymbolRefAttr:$symbol);
  let assemblyFormat = "attr-dict";
}

// `repeat_count` and its operand count the runs after the first.
def ConfigureTaskOp : Aiex_Op<"dma_configure_task"> {
  let summary = "Writes a chain of descriptors for a channel";
  let arguments = (ins Index:$tile, Direction:$direction, Int:$channel, Flag:$issue_token, Zero:$repeat_count,
                       Optional<I32>:$repeat_count_val, OptionalAttr<PacketAttr>:$packet,
                       UnitAttr:$out_of_order);
  let results = (outs Index:$result);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = [{
    `(` $tile `,` custom<Direction>($direction) `,` $channel (`,` $packet^)? `)`
    (`repeat` $repeat_count_val^ `:` type($repeat_count_val))? $body attr-dict
  }];
  let skipDefaultBuilders = 1;
  // With one empty block.
  let builders = [OpBuilder<(ins "::mlir::Value":$tile, "::tilegauge::aie::Direction":$direction,
                                 "int64_t":$channel, "bool":$issuesToken, CArg<"int64_t", "1">:$runs)>];
}

def ConfigureTaskForOp : Aiex_Op<"dma_configure_task_for"> {
  let summary = "Writes a chain of descriptors for a named channel";
  let arguments = (ins SymbolRefAttr:$alloc, Flag:$issue_token, Zero:$repeat_count,
                       Optional<I32>:$repeat_count_val);
  let results = (outs Index:$result);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "$alloc (`repeat` $repeat_count_val^ `:` type($repeat_count_val))? $body attr-dict";
  let skipDefaultBuilders = 1;
  // With one empty block.
  let builders = [OpBuilder<(ins "::llvm::StringRef":$channel, "bool":$issuesToken,
                                 CArg<"int64_t", "1">:$runs)>];
}

class TaskOp<string mnemonic, string what> : Aiex_Op<mnemonic> {
  let summary = what;
  let arguments = (ins Index:$task);
  let assemblyFormat = "`(` $task `)` attr-dict";
}
def StartTaskOp : TaskOp<"dma_start_task", "Queues a task">;
def AwaitTaskOp : TaskOp<"dma_await_task", "Takes one token from a task's channel, and frees the task">;
def FreeTaskOp : TaskOp<"dma_free_task", "Lets a task's descriptors be used again">;

def StartBdChainOp : Aiex_Op<"dma_start_bd_chain"> {
  let summary = "Writes an `aie.bd_chain` for a channel and queues it";
  let arguments = (ins FlatSymbolRefAttr:$symbol, Variadic<AnyType>:$args, Index:$tile, Direction:$direction,
                       Int:$channel, Flag:$issue_token, Zero:$repeat_count);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    $symbol `(` $args `)` `:` custom<Types>(type($args)) `on` ` `
    `(` $tile `,` custom<Direction>($direction) `,` $channel `)` attr-dict
  }];
}

def StartBdChainForOp : Aiex_Op<"dma_start_bd_chain_for"> {
  let summary = "Writes an `aie.bd_chain` for a named channel and queues it";
  let arguments = (ins FlatSymbolRefAttr:$symbol, Variadic<AnyType>:$args, FlatSymbolRefAttr:$alloc,
                       Flag:$issue_token, Zero:$repeat_count);
  let results = (outs Index:$result);
  let assemblyFormat = "$symbol `(` $args `)` `:` custom<Types>(type($args)) `for` $alloc attr-dict";
}

def ConfigureOp : Aiex_Op<"configure", [NoTerminator, SingleBlock]> {
  let summary = "Loads another device's configuration";
  let arguments = (ins FlatSymbolRefAttr:$symbol);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "$symbol $bodyRegion attr-dict";
}

def RunOp : Aiex_Op<"run", [HasParent<"ConfigureOp">]> {
  let summary = "Calls a runtime sequence of the configured device";
  let arguments = (ins FlatSymbolRefAttr:$runtime_sequence_symbol, Variadic<AnyType>:$args);
  let assemblyFormat = "$runtime_sequence_symbol `(` $args `)` `:` custom<Types>(type($args)) attr-dict";
}

def LoadPdiOp : Aiex_Op<"npu.load_pdi"> {
  let summary = "Loads a device's image";
  let arguments = (ins OptionalAttr<FlatSymbolRefAttr>:$device_ref);
  let assemblyFormat = "attr-dict";
}
