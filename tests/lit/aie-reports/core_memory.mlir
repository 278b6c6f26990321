// github.com/amd/Triton-XDNA/pull/35: buffers that do not fit a core's 64 KiB at their real depth.
// RUN: sed 's/WORDS/8192/; s/STACK/1024/' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=BUFFERS
// BUFFERS: error: {{.*}}(0, 2){{.*}}@in{{.*}}[out-of-memory]

// github.com/Xilinx/mlir-air/pull/1980: the stack counts too, and the IR does not show a frame's size.
// RUN: sed 's/WORDS/8064/; s/STACK/1216/' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=FRAME
// FRAME: error: {{.*}}stack{{.*}}[out-of-memory]
// RUN: sed 's/WORDS/8064/; s/STACK/1024/' %s | tilegauge check - | FileCheck %s --check-prefix=FITS
// FITS: stack frames

!object = memref<WORDSxi32>
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%tile}, 2 : i32) : !aie.objectfifo<!object>
  aie.core(%tile) {
    %object = aie.objectfifo.acquire @in(Consume, 1) : !object
    aie.objectfifo.release @in(Consume, 1)
    aie.end
  } {stack_size = STACK : i32}
}
