// https://github.com/nod-ai/iree-amd-aie/pull/1410: tasks that share a connection, and not a buffer, stay apart.
// RUN: tilegauge-opt %s --amdaie-dma-composition | FileCheck %s

// CHECK:      amdaie.npu.dma_cpy_nd %0([] [] [], %arg1[0] [128] [1])
// CHECK-NEXT: amdaie.npu.dma_cpy_nd %0([] [] [], %arg2[128] [64] [1])
// CHECK-NEXT: amdaie.end

!host = !amdaie.logicalobjectfifo<memref<256xi32>>
!l2 = !amdaie.logicalobjectfifo<memref<64xi32, 1>>
module attributes {hal.executable.target = #hal.executable.target<"amd-aie", "amdaie-pdi-fb", {target_device = "npu4"}>} {
  func.func @phases(%to: !l2, %keys: !host, %values: !host) {
    amdaie.workgroup {
      %c = amdaie.connection(%to, %keys) : (!l2, !host)
      amdaie.controlcode {
        amdaie.npu.dma_cpy_nd %c([] [] [], %keys[0] [64] [1]) : source_type = !host
        amdaie.npu.dma_cpy_nd %c([] [] [], %keys[64] [64] [1]) : source_type = !host
        amdaie.npu.dma_cpy_nd %c([] [] [], %values[128] [64] [1]) : source_type = !host
        amdaie.end
      }
    }
    return
  }
}
