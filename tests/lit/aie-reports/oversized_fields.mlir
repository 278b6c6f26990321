// github.com/Xilinx/mlir-aie/pull/3398 and 3548: fields were cut to their width without a word, and
// unaligned patterns were changed. github.com/Xilinx/mlir-aie/issues/2308: a stride of 0 cannot be encoded.

// RUN: sed 's/ROW/2/; s/PATTERN/1200, [<size = 2, stride = 1600>, <size = 300, stride = 4>, <size = 2, stride = 1>]/' %s \
// RUN:   | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=WRAP
// WRAP: error: {{.*}}300{{.*}}255{{.*}}[aie.dma-range]
// RUN: sed 's/ROW/1/; s/PATTERN/1200, [<size = 2, stride = 1600>, <size = 300, stride = 4>, <size = 2, stride = 1>]/' %s \
// RUN:   | tilegauge check -

// RUN: sed 's/ROW/1/; s/3200x/262144x/; s/PATTERN/262144/' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=LENGTH
// LENGTH: error: {{.*}}131072{{.*}}131071{{.*}}[aie.dma-range]

// RUN: sed 's/ROW/1/; s/PATTERN/16, [<size = 8, stride = 3>, <size = 2, stride = 1>]/' %s \
// RUN:   | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=ALIGNMENT
// ALIGNMENT: error: {{.*}}[aie.dma-alignment]

// RUN: sed 's/ROW/1/; s/PATTERN/32, [<size = 2, stride = 8>, <size = 2, stride = 0>, <size = 8, stride = 1>]/' %s \
// RUN:   | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: {{.*}}repeat{{.*}}[aie.dma-range]

aie.device(npu1) {
  %tile = aie.tile(0, ROW)
  %data = aie.buffer(%tile) : memref<3200xbf16>
  aie.runtime_sequence() {
    %task = aiex.dma_configure_task(%tile, MM2S, 0) {
      aie.dma_bd(%data : memref<3200xbf16>, 0, PATTERN)
      aie.end
    }
  }
}
