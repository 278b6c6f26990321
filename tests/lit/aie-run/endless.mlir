// The core calls a kernel for ever, and would hand its object on only after that.
// RUN: not tilegauge check %s 2>&1 | FileCheck %s
// CHECK: error: MM2S 0 of tile (0, 2) @out needs 1 of the full objects of @out and finds 0, and nothing releases that lock{{.*}}[deadlock]

// A loop that can end is only long.
// RUN: sed 's/9223372036854775807/4294967295/' %s | not tilegauge run - --step-limit 100000 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: the step limit of 100000 instructions is reached

// A kernel without a body that is given a lock may be the one to release it.
// RUN: sed 's/zero_i32(!object)/mystery(index)/; s/zero_i32(%%to) : (!object)/mystery(%%done) : (index)/' %s \
// RUN:   | tilegauge check - | FileCheck %s --check-prefix=HIDDEN
// HIDDEN: Not checked
// HIDDEN: 'mystery'

!object = memref<4xi32>
aie.device(npu1) {
  func.func private @zero_i32(!object)
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  %done = aie.lock(%tile) {init = 0 : i32}
  aie.objectfifo @out(%tile, {%shim}, 1 : i32) : !aie.objectfifo<!object>
  aie.core(%tile) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %forever = arith.constant 9223372036854775807 : index
    %to = aie.objectfifo.acquire @out(Produce, 1) : !object
    scf.for %i = %c0 to %forever step %c1 {
      func.call @zero_i32(%to) : (!object) -> ()
    }
    aie.objectfifo.release @out(Produce, 1)
    aie.end
  }
  aie.runtime_sequence(%y: !object) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) {metadata = @out, id = 0 : i64} : !object
    aiex.npu.dma_wait {symbol = @out}
  }
}
