// RUN: tilegauge check %s --verify-diagnostics

!host = !amdaie.logicalobjectfifo<memref<65536xi32>>
!bytes = !amdaie.logicalobjectfifo<memref<65536xi8>>
!l2 = !amdaie.logicalobjectfifo<memref<4096xi32, 1>, 2>
!l1 = !amdaie.logicalobjectfifo<memref<1024xi32, 2>>

module attributes {hal.executable.target = #hal.executable.target<"amd-aie", "amdaie-pdi-fb", {target_device = "npu1_4col"}>} {
  func.func @f(%host: !host, %bytes: !bytes, %a: !l2, %b: !l2, %c: !l2, %l1: !l1, %row: index) {
    amdaie.workgroup {
      %in = amdaie.connection(%a, %host) : (!l2, !host)
      %narrow = amdaie.connection(%a, %bytes) : (!l2, !bytes)
      %fromA = amdaie.connection(%l1, %a) : (!l1, !l2)
      %fromB = amdaie.connection(%l1, %b) : (!l1, !l2)
      %fromC = amdaie.connection(%l1, %c) : (!l1, !l2)
      amdaie.controlcode {
        amdaie.npu.dma_cpy_nd %in([] [] [], [0, 0, 0, 0] [256, 2, 4, 8] [0, 512, 64, 1])
        amdaie.npu.dma_cpy_nd %in([] [] [], [%row, 0, 0, 0, 0] [1, 64, 2, 4, 8] [8, 16, 512, 64, 1])
        amdaie.npu.dma_cpy_nd %in([] [] [], [0] [65536] [1])
        // expected-error-re @+1 {{in the source, the outermost size is 257 with stride 0{{.*}} [aie.dma-range]}}
        amdaie.npu.dma_cpy_nd %in([] [] [], [0, 0] [257, 8] [0, 1])
        // expected-error-re @+1 {{in the source, {{.*}} [aie.dma-range]}}
        amdaie.npu.dma_cpy_nd %in([] [] [], [0, 0, 0] [2, 3, 8] [64, 0, 1])
        // expected-error-re @+1 {{in the source, the innermost size is 6 x 8 bits{{.*}} [aie.dma-alignment]}}
        amdaie.npu.dma_cpy_nd %narrow([] [] [], [0, 0] [4, 6] [64, 1])
        // expected-error-re @+1 {{in the target, 4 dimensions {{.*}} core tile has at most 3 [aie.dma-dimensions]}}
        amdaie.npu.dma_cpy_nd %fromA([0, 0, 0, 0] [2, 2, 2, 4] [512, 128, 16, 1], [] [] [])

        amdaie.npu.circular_dma_cpy_nd %fromA([] [] [], [0, 0, 0, 0, 0, 0, 0] [100, 4, 3, 2, 4, 4, 8] [0, 1024, 0, 512, 8, 64, 1])
        // expected-error-re @+1 {{in the source, the ring unrolls to 15 descriptors for each of 2 buffers{{.*}} 24 [aie.resource]}}
        amdaie.npu.circular_dma_cpy_nd %fromB([] [] [], [0, 0, 0] [5, 3, 64] [64, 0, 1])
        // expected-error-re @+1 {{in the source, 5 dimensions {{.*}} [aie.dma-dimensions]}}
        amdaie.npu.circular_dma_cpy_nd %fromC([] [] [], [0, 0, 0, 0, 0, 0] [7, 2, 2, 2, 2, 4] [0, 2048, 512, 128, 16, 1])
        amdaie.end
      }
    }
    return
  }
}
