// A core scales blocks with a stock kernel, then clamps them with one of the user's, whose body is in clamp.mlir.
!block = memref<1024xi32>
aie.device(npu1_1col) {
  func.func private @vector_scalar_mul_vector(!block, !block, memref<1xi32>, i32) attributes {link_with = "scale.o"}
  func.func private @clamp(!block) attributes {link_with = "clamp.o"}

  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  %factor = aie.buffer(%tile) {sym_name = "factor"} : memref<1xi32>
  aie.objectfifo @in(%shim, {%tile}, 2 : i32) : !aie.objectfifo<!block>
  aie.objectfifo @out(%tile, {%shim}, 2 : i32) : !aie.objectfifo<!block>

  aie.core(%tile) {
    %size = arith.constant 1024 : i32
    affine.for %step = 0 to 9223372036854775807 {
      %full = aie.objectfifo.acquire @in(Consume, 1) : !aie.objectfifosubview<!block>
      %x = aie.objectfifo.subview.access %full[0] : !aie.objectfifosubview<!block> -> !block
      %free = aie.objectfifo.acquire @out(Produce, 1) : !aie.objectfifosubview<!block>
      %y = aie.objectfifo.subview.access %free[0] : !aie.objectfifosubview<!block> -> !block
      func.call @vector_scalar_mul_vector(%x, %y, %factor, %size) : (!block, !block, memref<1xi32>, i32) -> ()
      func.call @clamp(%y) : (!block) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x: memref<65536xi32>, %y: memref<65536xi32>) {
    aiex.npu.rtp_write(@factor, 0, 30)
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 65536][0, 0, 0, 1]) {metadata = @in, id = 0 : i64} : memref<65536xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 65536][0, 0, 0, 1]) {metadata = @out, id = 1 : i64} : memref<65536xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
