// github.com/Xilinx/mlir-aie/pull/3257: a broadcast on a cycle of dependences needs more buffers than it has.
// The second core starts on @weights only when the first has seen four of them.

// RUN: sed 's/DEPTH/2/' %s | not tilegauge check - 2>&1 | FileCheck %s
// CHECK: error: {{.*}}it waits for {{.*}}[deadlock]
// CHECK-DAG: core (0, 2) needs 1 of the full objects of @weights
// CHECK-DAG: MM2S 0 of tile (0, 0) @weights has sent 64 of 128 words, and S2MM 0 of tile (0, 3) @weights holds the stream up
// CHECK-DAG: S2MM 0 of tile (0, 3) @weights needs 1 of the free objects of @weights{{.*}} and finds 0
// CHECK-DAG: core (0, 3) needs 1 of the full objects of @partial

// RUN: sed 's/DEPTH/4/' %s | tilegauge check -

!object = memref<32xi32>
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %first = aie.tile(0, 2)
  %second = aie.tile(0, 3)
  aie.objectfifo @weights(%shim, {%first, %second}, [2, 2, DEPTH]) : !aie.objectfifo<!object>
  aie.objectfifo @partial(%first, {%second}, 1 : i32) : !aie.objectfifo<!object>
  aie.objectfifo @out(%second, {%shim}, 1 : i32) : !aie.objectfifo<!object>
  aie.core(%first) {
    %sum = aie.objectfifo.acquire @partial(Produce, 1) : !object
    affine.for %i = 0 to 4 {
      %w = aie.objectfifo.acquire @weights(Consume, 1) : !object
      memref.copy %w, %sum : !object to !object
      aie.objectfifo.release @weights(Consume, 1)
    }
    aie.objectfifo.release @partial(Produce, 1)
    aie.end
  }
  aie.core(%second) {
    %sum = aie.objectfifo.acquire @partial(Consume, 1) : !object
    affine.for %i = 0 to 4 {
      %w = aie.objectfifo.acquire @weights(Consume, 1) : !object
      aie.objectfifo.release @weights(Consume, 1)
    }
    %result = aie.objectfifo.acquire @out(Produce, 1) : !object
    memref.copy %sum, %result : !object to !object
    aie.objectfifo.release @out(Produce, 1)
    aie.end
  }
  aie.runtime_sequence(%w: memref<128xi32>, %y: !object) {
    aiex.npu.dma_memcpy_nd(%w[0, 0, 0, 0][1, 1, 1, 128][0, 0, 0, 1]) {metadata = @weights, id = 0 : i64} : memref<128xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, 1]) {metadata = @out, id = 1 : i64} : !object
    aiex.npu.dma_wait {symbol = @out}
  }
}
