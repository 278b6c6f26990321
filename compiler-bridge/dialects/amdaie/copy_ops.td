// Strided copies. A pattern visits sum((offset_d + i_d) * stride_d), in elements. The target's comes first.

include "compiler-bridge/dialects/amdaie/base.td"
include "compiler-bridge/dialects/amdaie/interfaces.td"

class AMDAIE_Pattern<string prefix> {
  dag arguments = !dag(ins,
      [Variadic<Index>, Variadic<Index>, Variadic<Index>, DenseI64ArrayAttr, DenseI64ArrayAttr, DenseI64ArrayAttr],
      !foreach(name, ["offsets", "sizes", "strides", "static_offsets", "static_sizes", "static_strides"],
               prefix # name));
  string format = !interleave(!foreach(name, ["offsets", "sizes", "strides"],
      "custom<DynamicIndexList>($" # prefix # name # ", $" # prefix # "static_" # name # ")"), " ");
}

class AMDAIE_CopyOp<string mnemonic>
    : AMDAIE_Op<mnemonic, [AttrSizedOperandSegments, DeclareOpInterfaceMethods<AMDAIE_DoublyStridedOp>]> {
  let skipDefaultBuilders = 1;
  let hasCanonicalizeMethod = 1;
}

class AMDAIE_FifoCopyOp<string mnemonic> : AMDAIE_CopyOp<mnemonic> {
  let arguments = !con((ins AMDAIE_LogicalObjectFifoType:$target), AMDAIE_Pattern<"target_">.arguments,
                       (ins AMDAIE_LogicalObjectFifoType:$source), AMDAIE_Pattern<"source_">.arguments);
  let results = (outs Index:$result);
  let assemblyFormat = "`(` $target `` " # AMDAIE_Pattern<"target_">.format # " `,` $source `` " # AMDAIE_Pattern<"source_">.format # [{
    `)` attr-dict `:` `(` qualified(type($target)) `,` qualified(type($source)) `)`
  }];
  let builders = [OpBuilder<(ins "::mlir::Value":$target, "const Access&":$targetAccess,
                                 "::mlir::Value":$source, "const Access&":$sourceAccess)>];
}

def AMDAIE_DmaCpyNdOp : AMDAIE_FifoCopyOp<"dma_cpy_nd"> { let summary = "Copies between two fifos, once"; }

def AMDAIE_CircularDmaCpyNdOp : AMDAIE_FifoCopyOp<"circular_dma_cpy_nd"> {
  let summary = "Copies between two fifos, without end";
}

def AMDAIE_NpuCircularDmaCpyNdOp : AMDAIE_CopyOp<"npu.circular_dma_cpy_nd"> {
  let summary = "Sets up a ring of descriptors at each end of a connection that is on the array";
  let arguments = !con((ins Index:$connection), AMDAIE_Pattern<"target_">.arguments, AMDAIE_Pattern<"source_">.arguments);
  let results = (outs Index:$result);
  let assemblyFormat = "$connection `(` " # AMDAIE_Pattern<"target_">.format # " `,` " # AMDAIE_Pattern<"source_">.format # " `)` attr-dict";
  let builders = [OpBuilder<(ins "::mlir::Value":$connection, "const Access&":$target, "const Access&":$source)>];
}

def AMDAIE_NpuDmaCpyNdOp : AMDAIE_CopyOp<"npu.dma_cpy_nd"> {
  let summary = "Queues one task on a connection, and does not wait";
  let arguments = !con(
      (ins Index:$connection, Optional<AMDAIE_LogicalObjectFifoType>:$target), AMDAIE_Pattern<"target_">.arguments,
      (ins Optional<Index>:$target_bd_id, Optional<AMDAIE_LogicalObjectFifoType>:$source), AMDAIE_Pattern<"source_">.arguments,
      (ins Optional<Index>:$source_bd_id));
  let results = (outs Variadic<AnyTypeOf<[AMDAIE_AsyncTargetTokenType, AMDAIE_AsyncSourceTokenType]>>:$async_tokens);
  let assemblyFormat = "`` custom<SideTokens>(type($async_tokens)) $connection `(` "
      # "custom<Fifo>($target) `` " # AMDAIE_Pattern<"target_">.format # " (`bd_id` `=` $target_bd_id^)? `,` "
      # "custom<Fifo>($source) `` " # AMDAIE_Pattern<"source_">.format # " (`bd_id` `=` $source_bd_id^)? `)` "
      # "attr-dict `` custom<FifoTypes>(type($target), type($source))";
  let builders = [OpBuilder<(ins "::mlir::Value":$connection, "const TaskSide&":$target, "const TaskSide&":$source)>];
  let extraClassDeclaration = [{
    TaskSide getSide(Side side);
    /// Null if that side issues none.
    ::mlir::Value getToken(Side side);
  }];
}

def AMDAIE_NpuHalfDmaCpyNdOp : AMDAIE_Op<"npu.half_dma_cpy_nd", [AttrSizedOperandSegments]> {
  let summary = "One side of a task, which may be a link of a chain";
  let arguments = !con((ins Index:$connection, AMDAIE_LogicalObjectFifoType:$input), AMDAIE_Pattern<"">.arguments,
      (ins Optional<Index>:$bd_id, Optional<Index>:$channel, Optional<Index>:$next_bd, Optional<Index>:$start_bd));
  let results = (outs Optional<AMDAIE_AsyncTokenType>:$async_token);
  let assemblyFormat = "`` custom<Token>(type($async_token)) $connection `(` $input " # AMDAIE_Pattern<"">.format # [{
    (`bd_id` `=` $bd_id^)? (`channel` `=` $channel^)? (`next_bd` `=` $next_bd^)? (`start_bd` `=` $start_bd^)?
    `)` attr-dict `:` qualified(type($input))
  }];
  let extraClassDeclaration = "Access getAccess();";
  let hasVerifier = 1;
}
