// Logical objectfifos, and the connections between them.

include "compiler-bridge/dialects/amdaie/base.td"
include "compiler-bridge/dialects/amdaie/interfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def AMDAIE_LogicalObjectFifoFromMemrefOp : AMDAIE_Op<"logicalobjectfifo.from_memref",
    [Pure, AMDAIE_LogicalObjectFifoOp, DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "A memref as a fifo, of which each tile has a copy";
  let arguments = (ins AnyMemRef:$memref, Variadic<Index>:$tiles);
  let results = (outs AMDAIE_LogicalObjectFifoType:$output);
  let assemblyFormat = "$memref `,` `{` $tiles `}` attr-dict `:` type($memref) `->` qualified(type($output))";
  let hasCanonicalizeMethod = 1;
}

def AMDAIE_LogicalObjectFifoFromBuffersOp : AMDAIE_Op<"logicalobjectfifo.from_buffers",
    [Pure, AttrSizedOperandSegments, DeclareOpInterfaceMethods<AMDAIE_LogicalObjectFifoOp, ["getHolders"]>]> {
  let summary = "A fifo whose buffers and locks have been chosen";
  let arguments = (ins Variadic<AnyMemRef>:$buffers, Variadic<Index>:$producer_locks,
                       Variadic<Index>:$consumer_locks);
  let results = (outs AMDAIE_LogicalObjectFifoType:$output);
  let assemblyFormat = [{
    `(` `{` $buffers `}` `,` `{` $producer_locks `}` `,` `{` $consumer_locks `}` `)` attr-dict
    `:` type($buffers) `->` qualified(type($output))
  }];
  let extraClassDeclaration = "::llvm::SmallVector<::mlir::Value> getTiles() { return getHolders(); }";
}

def AMDAIE_LogicalObjectFifoPlaceholderOp : AMDAIE_Op<"logicalobjectfifo.placeholder",
    [Pure, AMDAIE_LogicalObjectFifoOp]> {
  let summary = "The host's end of a connection, where each copy names its own fifo";
  let arguments = (ins Variadic<Index>:$tiles);
  let results = (outs AMDAIE_LogicalObjectFifoType:$output);
  let assemblyFormat = "`` `{` $tiles `}` attr-dict `:` qualified(type($output))";
}

def AMDAIE_LogicalObjectFifoAccessOp : AMDAIE_Op<"logicalobjectfifo.access"> {
  let summary = "The memref of a fifo's current object";
  let arguments = (ins AMDAIE_LogicalObjectFifoType:$input, AMDAIE_MemoryAccess:$access_type);
  let results = (outs AnyMemRef:$output);
  let assemblyFormat = "`(` $input `,` $access_type `)` attr-dict `:` qualified(type($input)) `->` type($output)";
}

def AMDAIE_LogicalObjectFifoAcquireOp : AMDAIE_Op<"logicalobjectfifo.acquire"> {
  let summary = "Waits for objects at one end of a connection";
  let arguments = (ins Index:$dma, AMDAIE_FifoPort:$port, OptionalAttr<I32Attr>:$size);
  let results = (outs AMDAIE_LogicalObjectFifoType:$output);
  let assemblyFormat = "`(` $dma `,` $port `)` attr-dict `->` qualified(type($output))";
}

def AMDAIE_LogicalObjectFifoReleaseOp : AMDAIE_Op<"logicalobjectfifo.release"> {
  let summary = "Hands objects on to the other end";
  let arguments = (ins Index:$dma, AMDAIE_FifoPort:$port, OptionalAttr<I32Attr>:$size);
  let assemblyFormat = "`(` $dma `,` $port `)` attr-dict";
}

def AMDAIE_ConnectionOp : AMDAIE_Op<"connection", [Pure, AttrSizedOperandSegments]> {
  let summary = "A way from one fifo to another, which many copies may use";
  let arguments = (ins AMDAIE_LogicalObjectFifoType:$target, Variadic<Index>:$target_channels,
                       AMDAIE_LogicalObjectFifoType:$source, Variadic<Index>:$source_channels,
                       OptionalAttr<AMDAIE_ConnectionTypeAttr>:$connection_type, Optional<Index>:$flow);
  let results = (outs Index:$result);
  let assemblyFormat = [{
    `(` $target (` ` `{` $target_channels^ `}`)? `,` $source (` ` `{` $source_channels^ `}`)?
    (`,` `flow` `=` $flow^)? `)` attr-dict `:` `(` qualified(type($target)) `,` qualified(type($source)) `)`
  }];
  let builders = [OpBuilder<(ins "::mlir::Value":$target, "::mlir::Value":$source), [{
    build($_builder, $_state, target, ::mlir::ValueRange(), source, ::mlir::ValueRange(), nullptr, nullptr);
  }]>];
}
