// One core adds neighbouring blocks, out[i] = in[i] + in[i + 1], and a second one doubles them.
// It compiles cleanly and hangs: see docs/aie-hangs.md.
!block = memref<64xi32>
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %adder = aie.tile(0, 2)
  %doubler = aie.tile(0, 3)
  aie.objectfifo @blocks(%shim, {%adder}, 3 : i32) : !aie.objectfifo<!block>
  aie.objectfifo @sums(%adder, {%doubler}, 2 : i32) : !aie.objectfifo<!block>
  aie.objectfifo @results(%doubler, {%shim}, 2 : i32) : !aie.objectfifo<!block>

  aie.core(%adder) {
    affine.for %step = 0 to 8 {
      %window = aie.objectfifo.acquire @blocks(Consume, 2) : !aie.objectfifosubview<!block>
      %this = aie.objectfifo.subview.access %window[0] : !aie.objectfifosubview<!block> -> !block
      %next = aie.objectfifo.subview.access %window[1] : !aie.objectfifosubview<!block> -> !block
      %slot = aie.objectfifo.acquire @sums(Produce, 1) : !aie.objectfifosubview<!block>
      %sum = aie.objectfifo.subview.access %slot[0] : !aie.objectfifosubview<!block> -> !block
      linalg.add ins(%this, %next : !block, !block) outs(%sum : !block)
      aie.objectfifo.release @blocks(Consume, 1)
      aie.objectfifo.release @sums(Produce, 1)
    }
    aie.end
  }

  aie.core(%doubler) {
    affine.for %step = 0 to 8 {
      %full = aie.objectfifo.acquire @sums(Consume, 1) : !aie.objectfifosubview<!block>
      %sum = aie.objectfifo.subview.access %full[0] : !aie.objectfifosubview<!block> -> !block
      %slot = aie.objectfifo.acquire @results(Produce, 1) : !aie.objectfifosubview<!block>
      %result = aie.objectfifo.subview.access %slot[0] : !aie.objectfifosubview<!block> -> !block
      linalg.add ins(%sum, %sum : !block, !block) outs(%result : !block)
      aie.objectfifo.release @sums(Consume, 1)
      aie.objectfifo.release @results(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%in: memref<576xi32>, %out: memref<512xi32>) {
    aiex.npu.dma_memcpy_nd(%in[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {metadata = @blocks, id = 0 : i64} : memref<576xi32>
    aiex.npu.dma_memcpy_nd(%out[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {metadata = @results, id = 1 : i64} : memref<512xi32>
    aiex.npu.dma_wait {symbol = @results}
  }
}
