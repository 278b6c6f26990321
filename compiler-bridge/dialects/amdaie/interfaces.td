#ifndef TILEGAUGE_AMDAIE_INTERFACES
#define TILEGAUGE_AMDAIE_INTERFACES

include "mlir/IR/OpBase.td"

def AMDAIE_DoublyStridedOp : OpInterface<"DoublyStridedOp"> {
  let cppNamespace = "::tilegauge::amdaie";
  let description = "A copy with one strided pattern for its target and one for its source.";
  let methods = [
    InterfaceMethod<"One side's pattern.", "::tilegauge::amdaie::Access", "getAccess",
        (ins "::tilegauge::amdaie::Side":$side), "", [{
      ::mlir::MLIRContext* context = $_op.getContext();
      if (side == Side::Target) {
        return {mix(context, $_op.getTargetStaticOffsets(), $_op.getTargetOffsets()),
                mix(context, $_op.getTargetStaticSizes(), $_op.getTargetSizes()),
                mix(context, $_op.getTargetStaticStrides(), $_op.getTargetStrides())};
      }
      return {mix(context, $_op.getSourceStaticOffsets(), $_op.getSourceOffsets()),
              mix(context, $_op.getSourceStaticSizes(), $_op.getSourceSizes()),
              mix(context, $_op.getSourceStaticStrides(), $_op.getSourceStrides())};
    }]>,
    InterfaceMethod<"Replaces one side's pattern.", "void", "setAccess",
        (ins "::tilegauge::amdaie::Side":$side, "const ::tilegauge::amdaie::Access&":$access), "", [{
      if (side == Side::Target) {
        $_op.setTargetStaticOffsets(assignValues(access.offsets, $_op.getTargetOffsetsMutable()));
        $_op.setTargetStaticSizes(assignValues(access.sizes, $_op.getTargetSizesMutable()));
        $_op.setTargetStaticStrides(assignValues(access.strides, $_op.getTargetStridesMutable()));
      } else {
        $_op.setSourceStaticOffsets(assignValues(access.offsets, $_op.getSourceOffsetsMutable()));
        $_op.setSourceStaticSizes(assignValues(access.sizes, $_op.getSourceSizesMutable()));
        $_op.setSourceStaticStrides(assignValues(access.strides, $_op.getSourceStridesMutable()));
      }
    }]>,
    InterfaceMethod<"The fifo that the op names on that side, or else its connection's. Null if neither is known.",
        "::mlir::TypedValue<::tilegauge::amdaie::LogicalObjectFifoType>", "getFifo",
        (ins "::tilegauge::amdaie::Side":$side)>,
    InterfaceMethod<"Whether the copy repeats without end.", "bool", "isCircular">,
    InterfaceMethod<"Whether a pattern of this rank has more dimensions than the op may have on that side.",
        "bool", "exceedsDimensions", (ins "::tilegauge::amdaie::Side":$side, "size_t":$rank)>,
  ];
  let verify = "return ::tilegauge::amdaie::verifyAccesses($_op);";
}

def AMDAIE_LogicalObjectFifoOp : OpInterface<"LogicalObjectFifoOp"> {
  let cppNamespace = "::tilegauge::amdaie";
  let description = "An op whose result is a logical objectfifo.";
  let methods = [
    InterfaceMethod<"The tiles that hold a copy of it, each once.", "::llvm::SmallVector<::mlir::Value>",
        "getHolders", (ins), "", "return ::llvm::to_vector(::llvm::SetVector<::mlir::Value>(::llvm::from_range, $_op.getTiles()));">,
  ];
}

#endif
