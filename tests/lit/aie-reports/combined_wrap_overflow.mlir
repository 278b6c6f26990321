// https://github.com/nod-ai/iree-amd-aie/pull/1406: the outer of two dimensions is D1, which has a wrap field.
// RUN: tilegauge check %s
// RUN: tilegauge-opt %s --amdaie-combine-strided-ops | not tilegauge check - 2>&1 | FileCheck %s
// RUN: tilegauge-opt %s --amdaie-dma-composition | tilegauge check -
// RUN: tilegauge-opt %s --amdaie-combine-strided-ops=exact | tilegauge check -

// CHECK: error: in the source, {{.*}}D1{{.*}}1200{{.*}}1023{{.*}}; sizes [2, 600, 16] with strides [38400, 64, 1] visit the same addresses [aie.dma-range]

!host = !amdaie.logicalobjectfifo<memref<1200x64xi32>>
!l2 = !amdaie.logicalobjectfifo<memref<16xi32, 1>>
module attributes {hal.executable.target = #hal.executable.target<"amd-aie", "amdaie-pdi-fb", {target_device = "npu4"}>} {
  func.func @columns(%to: !l2, %from: !host) {
    amdaie.workgroup {
      %c = amdaie.connection(%to, %from) : (!l2, !host)
      amdaie.controlcode {
        amdaie.npu.dma_cpy_nd %c([] [] [], [0, 0] [600, 16] [64, 1])
        amdaie.npu.dma_cpy_nd %c([] [] [], [600, 0] [600, 16] [64, 1])
        amdaie.end
      }
    }
    return
  }
}
