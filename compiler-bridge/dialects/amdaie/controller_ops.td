// The controller's waits, and its instructions. Those count 32-bit words.

include "compiler-bridge/dialects/amdaie/base.td"

def AMDAIE_NpuDmaWaitOp : AMDAIE_Op<"npu.dma_wait"> {
  let summary = "Blocks until the tasks of these tokens have finished";
  let arguments = (ins Variadic<AnyTypeOf<[AMDAIE_AsyncTokenType, AMDAIE_AsyncSourceTokenType,
                                           AMDAIE_AsyncTargetTokenType]>>:$async_tokens);
  let assemblyFormat = "(`(` $async_tokens^ `:` type($async_tokens) `)`)? attr-dict";
}

def AMDAIE_NpuBarrierOp : AMDAIE_Op<"npu.barrier"> {
  let summary = "No pass combines copies across this";
  let assemblyFormat = "attr-dict";
}

def AMDAIE_NpuWriteBdOp : AMDAIE_Op<"npu.write_bd"> {
  let summary = "Writes a descriptor";
  let arguments = (ins Optional<Index>:$connection, UI32Attr:$col, UI32Attr:$row, UI32Attr:$bd_id,
      UI32Attr:$buffer_length, UI32Attr:$buffer_offset, DenseI32ArrayAttr:$sizes, DenseI32ArrayAttr:$strides,
      DenseI32ArrayAttr:$paddings_before, DenseI32ArrayAttr:$paddings_after, UI32Attr:$iteration_current,
      UI32Attr:$iteration_size, UI32Attr:$iteration_stride, BoolAttr:$enable_packet, UI32Attr:$packet_id,
      UI32Attr:$packet_type, UI32Attr:$out_of_order_id, BoolAttr:$use_next_bd, UI32Attr:$next_bd,
      BoolAttr:$valid_bd, BoolAttr:$lock_acq_enable, I32Attr:$lock_rel_val, UI32Attr:$lock_rel_id,
      I32Attr:$lock_acq_val, UI32Attr:$lock_acq_id);
  let assemblyFormat = "(`(` $connection^ `)`)? attr-dict";
}

def AMDAIE_NpuAddressPatchOp : AMDAIE_Op<"npu.address_patch"> {
  let summary = "Points a shim's descriptor `offset` bytes into an argument";
  let arguments = (ins UI32Attr:$col, UI32Attr:$bd_id, UI32Attr:$arg_idx, UI32Attr:$offset);
  let assemblyFormat = "attr-dict";
}

def AMDAIE_NpuPushToQueueOp : AMDAIE_Op<"npu.push_to_queue"> {
  let summary = "Queues a descriptor to run `repeat_count` times";
  let arguments = (ins UI32Attr:$col, UI32Attr:$row, AMDAIE_Direction:$direction, UI32Attr:$channel,
                       UI32Attr:$repeat_count, UI32Attr:$bd_id);
  let results = (outs Optional<AMDAIE_AsyncTokenType>:$async_token);
  let assemblyFormat = "`` custom<Token>(type($async_token)) attr-dict";
  let hasVerifier = 1;
}

def AMDAIE_NpuTctSyncOp : AMDAIE_Op<"npu.tct_sync"> {
  let summary = "Takes one token from a channel of each tile of a rectangle";
  let arguments = (ins UI32Attr:$col, UI32Attr:$row, AMDAIE_Direction:$direction, UI32Attr:$channel,
                       UI32Attr:$col_num, UI32Attr:$row_num);
  let assemblyFormat = "attr-dict";
}

def AMDAIE_NpuControlPacketOp : AMDAIE_Op<"npu.control_packet"> {
  let summary = "Reads or writes `length` registers through the stream network";
  let arguments = (ins UI32Attr:$address, UI32Attr:$length, AMDAIE_Opcode:$opcode, UI32Attr:$stream_id,
                       OptionalAttr<AnyAttrOf<[DenseI32ArrayAttr, ElementsAttr]>>:$data);
  let assemblyFormat = "$opcode attr-dict";
  let hasVerifier = 1;
}
