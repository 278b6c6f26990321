include "compiler-bridge/dialects/aiex/base.td"

// An op whose `fields` are either all attributes or, in this order, all operands.
class ScalarsOp<string mnemonic, list<string> fields> : Aiex_Op<mnemonic> {
  let assemblyFormat = "(`(` $values^ `)`)? attr-dict (`:` type($values)^)?";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// }] # !interleave(fields, ", ") # [{.
    ::llvm::SmallVector<::mlir::OpFoldResult> getScalars();
  }];
  defvar names = "{\"" # !interleave(fields, "\", \"") # "\"}";
  let extraClassDefinition =
      "::llvm::LogicalResult $cppClass::verify() { return verifyScalars(*this, getValues(), " #
      names # "); }\n" #
      "::llvm::SmallVector<::mlir::OpFoldResult> $cppClass::getScalars() {\n" #
      "  return scalarsOf(*this, getValues(), " # names # ");\n}";
}

// An address counts words in `buffer`, or bytes in the tile at `column` and `row`, or bytes in the array.
defvar Target = (ins OptionalAttr<FlatSymbolRefAttr>:$buffer, OptionalInt:$column, OptionalInt:$row);

def Write32Op : ScalarsOp<"npu.write32", ["address", "value"]> {
  let summary = "Writes one word";
  let arguments = !con((ins Variadic<I32>:$values, OptionalInt:$address, OptionalInt:$value), Target);
}

def MaskWrite32Op : ScalarsOp<"npu.maskwrite32", ["address", "value", "mask"]> {
  let summary = "Writes some bits of one word";
  let arguments = !con((ins Variadic<I32>:$values, OptionalInt:$address, OptionalInt:$value,
                            OptionalInt:$mask), Target);
}

def BlockWriteOp : Aiex_Op<"npu.blockwrite"> {
  let summary = "Writes the words of a constant";
  let arguments = !con((ins AnyMemRef:$data, Int:$address), Target);
  let assemblyFormat = "`(` $data `)` attr-dict `:` type($data)";
}

def RtpWriteOp : ScalarsOp<"npu.rtp_write", ["value"]> {
  let summary = "Writes one word of a tile's buffer";
  let arguments = (ins FlatSymbolRefAttr:$buffer, Int:$index, Variadic<I32>:$values, OptionalInt:$value);
  let assemblyFormat =
      "`(` $buffer `,` $index `,` custom<Scalar>($values, $value) `)` attr-dict (`:` type($values)^)?";
}

def SetLockOp : ScalarsOp<"set_lock", ["value"]> {
  let summary = "Overwrites a lock's value";
  let arguments = (ins Index:$lock, Variadic<I32>:$values, OptionalInt:$value);
  let assemblyFormat = "`(` $lock `,` custom<Scalar>($values, $value) `)` attr-dict";
}

def SyncOp : ScalarsOp<"npu.sync", ["column", "row", "direction", "channel", "column_num", "row_num"]> {
  let summary = "Takes one token from a channel of each tile in a rectangle";
  let arguments = (ins Variadic<I32>:$values, OptionalInt:$column, OptionalInt:$row, OptionalInt:$direction,
                       OptionalInt:$channel, OptionalInt:$column_num, OptionalInt:$row_num);
  let builders = [OpBuilder<(ins "const ::tilegauge::aie::ChannelId&":$channel, CArg<"int64_t", "1">:$columns,
                                 CArg<"int64_t", "1">:$rows)>];
  let skipDefaultBuilders = 1;
}

def PushQueueOp : ScalarsOp<"npu.push_queue", ["repeat_count", "bd_id"]> {
  let summary = "Queues the task that starts at a descriptor. `repeat_count` counts the runs after the first";
  let arguments = (ins Int:$column, Int:$row, Direction:$direction, Int:$channel, Flag:$issue_token,
                       Variadic<I32>:$values, OptionalInt:$repeat_count, OptionalInt:$bd_id);
  let assemblyFormat = [{
    `(` $column `,` $row `,` custom<Direction>($direction) `:` $channel `)` `` custom<Task>($values) attr-dict
    (`:` type($values)^)?
  }];
  let builders = [OpBuilder<(ins "const ::tilegauge::aie::ChannelId&":$channel, "int64_t":$descriptor,
                                 "int64_t":$runs, "bool":$issuesToken)>];
  let skipDefaultBuilders = 1;
}

def AddressPatchOp : Aiex_Op<"npu.address_patch"> {
  let summary = "Points a descriptor's address register into a host buffer";
  // The operands, each if it is there: the register, the offset, the buffer.
  let arguments = (ins Variadic<AnyTypeOf<[AnySignlessInteger, AnyMemRef]>>:$values, Int:$addr,
                       OptionalInt:$arg_idx, OptionalInt:$arg_plus);
  let assemblyFormat = "`` custom<Patch>($values, type($values)) attr-dict";
  let hasVerifier = 1;
  let builders = [OpBuilder<(ins "uint32_t":$address, "int64_t":$argument, "int64_t":$plusBytes)>];
  let skipDefaultBuilders = 1;
  let extraClassDeclaration = [{
    ::mlir::OpFoldResult getRegister();
    ::mlir::OpFoldResult getPlusBytes();
    /// Null where `arg_idx` names it.
    ::mlir::Value getBuffer();
  }];
}

// As the registers hold them: in words, with strides and the iteration's size one less than they are.
defvar DescriptorFields = [
  "column", "row", "bd_id", "buffer_length", "buffer_offset", "enable_packet", "packet_id", "packet_type",
  "out_of_order_id", "d0_size", "d0_stride", "d1_size", "d1_stride", "d2_size", "d2_stride",
  "iteration_current", "iteration_size", "iteration_stride", "next_bd", "use_next_bd", "valid_bd",
  "lock_rel_val", "lock_rel_id", "lock_acq_enable", "lock_acq_val", "lock_acq_id", "d0_zero_before",
  "d1_zero_before", "d2_zero_before", "d0_zero_after", "d1_zero_after", "d2_zero_after", "burst_length"];

def WriteBdOp : Aiex_Op<"npu.writebd"> {
  let summary = "Writes every field of one descriptor";
  let arguments = !dag(ins, !listsplat(Zero, !size(DescriptorFields)), DescriptorFields);
  let assemblyFormat = "attr-dict";
  // All fields are 0 until they are set.
  let builders = [OpBuilder<(ins), [{}]>];
  let skipDefaultBuilders = 1;
}

def ChannelResetOp : Aiex_Op<"dma_channel_reset"> {
  let summary = "Ends a channel's task and empties its queue";
  let arguments = (ins Index:$tile, Direction:$direction, Int:$channel);
  let assemblyFormat = "`(` $tile `,` custom<Direction>($direction) `,` $channel `)` attr-dict";
}

def PreemptOp : Aiex_Op<"npu.preempt"> {
  let summary = "A point at which another context may take the array";
  let arguments = (ins Int:$level);
  let assemblyFormat = "attr-dict";
}

def ControlPacketOp : Aiex_Op<"control_packet"> {
  let summary = "A register access that travels on a stream";
  let arguments = (ins Int:$address, Int:$opcode, OptionalAttr<DenseI32ArrayAttr>:$data);
  let assemblyFormat = "attr-dict";
}
