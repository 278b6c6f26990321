// One core hands a block of four to @kernel, and sends back what it wrote.
!block = memref<4xi32>
aie.device(npu1_1col) {
  func.func private @"0badf00d_kernel"(!block, !block, i32) attributes {link_with = "kernel.o"}
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%tile}, 1 : i32) : !aie.objectfifo<!block>
  aie.objectfifo @out(%tile, {%shim}, 1 : i32) : !aie.objectfifo<!block>
  func.func private @twice(%unused: f32) {
    return
  }
  aie.core(%tile) {
    %size = arith.constant 4 : i32
    %full = aie.objectfifo.acquire @in(Consume, 1) : !aie.objectfifosubview<!block>
    %x = aie.objectfifo.subview.access %full[0] : !aie.objectfifosubview<!block> -> !block
    %free = aie.objectfifo.acquire @out(Produce, 1) : !aie.objectfifosubview<!block>
    %y = aie.objectfifo.subview.access %free[0] : !aie.objectfifosubview<!block> -> !block
    func.call @"0badf00d_kernel"(%x, %y, %size) : (!block, !block, i32) -> ()
    aie.objectfifo.release @in(Consume, 1)
    aie.objectfifo.release @out(Produce, 1)
    aie.end
  }
  aie.runtime_sequence(%x: !block, %y: !block) {
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) {metadata = @in, id = 0 : i64} : !block
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) {metadata = @out, id = 1 : i64} : !block
    aiex.npu.dma_wait {symbol = @out}
  }
}
