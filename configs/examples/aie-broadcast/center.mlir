// Rows go to two cores. One makes a summary of all eight, with a kernel that is only declared, and the other
// subtracts that from each. It compiles cleanly and hangs: see docs/first-steps.md.
!row = memref<64xi32>
!host = memref<512xi32>
aie.device(npu2) {
  func.func private @summarize(!row, !row) attributes {link_with = "summarize.o"}
  %shim = aie.tile(0, 0)
  %first = aie.tile(0, 2)
  %second = aie.tile(0, 3)
  aie.objectfifo @in(%shim, {%first, %second}, 2 : i32) : !aie.objectfifo<!row>
  aie.objectfifo @summary(%first, {%second}, 1 : i32) : !aie.objectfifo<!row>
  aie.objectfifo @out(%second, {%shim}, 2 : i32) : !aie.objectfifo<!row>

  aie.core(%first) {
    %summary = aie.objectfifo.acquire @summary(Produce, 1) : !row
    affine.for %i = 0 to 8 {
      %x = aie.objectfifo.acquire @in(Consume, 1) : !row
      func.call @summarize(%x, %summary) : (!row, !row) -> ()
      aie.objectfifo.release @in(Consume, 1)
    }
    aie.objectfifo.release @summary(Produce, 1)
    aie.end
  }

  aie.core(%second) {
    %summary = aie.objectfifo.acquire @summary(Consume, 1) : !row
    affine.for %i = 0 to 8 {
      %x = aie.objectfifo.acquire @in(Consume, 1) : !row
      %y = aie.objectfifo.acquire @out(Produce, 1) : !row
      linalg.sub ins(%x, %summary : !row, !row) outs(%y : !row)
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }

  aie.runtime_sequence(%x: !host, %y: !host) {
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {metadata = @in, id = 0 : i64} : !host
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {metadata = @out, id = 1 : i64} : !host
    aiex.npu.dma_wait {symbol = @out}
  }
}
