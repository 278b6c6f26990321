// A compiler may hand over the DMA programs alone. That is a fragment, where an idle core would be a deadlock.
// RUN: tilegauge check %s | FileCheck %s
// CHECK: the design has no core
// RUN: sed 's|//CORE||' %s > %t.mlir
// RUN: not tilegauge check %t.mlir 2>&1 | FileCheck %s --check-prefix=IDLE
// IDLE: [deadlock]
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  %block = aie.buffer(%tile) : memref<4xi32>
  %free = aie.lock(%tile, 0) {init = 1 : i32}
  %full = aie.lock(%tile, 1) {init = 0 : i32}
  aie.flow(%tile, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @out(%shim, S2MM, 0)
  //CORE aie.core(%tile) { aie.end }
  aie.mem(%tile) {
    aie.dma(MM2S, 0) [{
      aie.use_lock(%full, AcquireGreaterEqual, 1)
      aie.dma_bd(%block : memref<4xi32>, 0, 4)
      aie.use_lock(%free, Release, 1)
    }]
    aie.end
  }
  aie.runtime_sequence(%y: memref<4xi32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) {metadata = @out, id = 0 : i64} : memref<4xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
