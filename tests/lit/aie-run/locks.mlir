// A core doubles four objects, with locks and descriptors written out. Each run changes one line.

// RUN: tilegauge run %s 2>&1 | FileCheck %s --check-prefix=SOUND --implicit-check-not=warning
// SOUND: no errors

// RUN: sed '/TAKE-FULL$/d' %s | not tilegauge run - 2>&1 | FileCheck %s --check-prefix=UNLOCKED
// UNLOCKED: error: S2MM 0 of tile (0, 2) writes {{.*}}in{{.*}} in tile (0, 2), which core (0, 2) reads, and no lock{{.*}}[data-race]

// The core is through long before the DMA comes, and yet nothing says so.
// RUN: sed '/GIVE-FULL$/d; s|// EARLY$|aie.use_lock(%%outFull, Release, 1)|' %s \
// RUN:   | not tilegauge run - --set dma.descriptor_latency=5000 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: MM2S 0 of tile (0, 2) reads {{.*}}out{{.*}}, which core (0, 2) writes{{.*}}[data-race]

// A late write of the values that are there already changes nothing.
// RUN: sed 's|// LATE$|memref.copy %%spare, %%out : !object to !object|' %s \
// RUN:   | tilegauge run - 2>&1 | FileCheck %s --check-prefix=SOUND --implicit-check-not=warning

// RUN: sed '/GIVE-FULL$/d' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=NEVER
// NEVER: error: MM2S 0 of tile (0, 2) needs 1 of {{.*}}outFull{{.*}} and finds 0, and nothing releases that lock{{.*}}[deadlock]

// RUN: sed 's/0 to 4 {$/0 to 3 {/' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=ENDED
// ENDED: error: core (0, 2) has reached the end of its program{{.*}}[deadlock]

// RUN: sed 's|// EARLY$|aie.use_lock(%%inFree, Release, 40)|' %s | not tilegauge check - 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// OVERFLOW: error: core (0, 2) takes {{.*}}inFree{{.*}} where a lock holds 0 to 63 [aie.lock-overflow]

// RUN: sed 's/0 to 8 {$/0 to 7 {/' %s | tilegauge run - 2>&1 | FileCheck %s --check-prefix=COPIED
// COPIED: warning: bytes 28 to 31 of {{.*}} are copied from tile memory that nothing wrote{{.*}}[uninitialized-read]

// RUN: sed 's/%%b = affine.load %%in/%%b = affine.load %%spare/' %s | not tilegauge run - 2>&1 | FileCheck %s --check-prefix=COMPUTED
// COMPUTED: error: bytes 0 to 31 of {{.*}} are computed from memory that nothing wrote; the first such read is of {{.*}}spare{{.*}}[uninitialized-read]

!object = memref<8xi32>
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  %in = aie.buffer(%tile) {sym_name = "in"} : !object
  %out = aie.buffer(%tile) {sym_name = "out"} : !object
  %spare = aie.buffer(%tile) {sym_name = "spare"} : !object
  %inFree = aie.lock(%tile) {init = 1 : i32, sym_name = "inFree"}
  %inFull = aie.lock(%tile) {init = 0 : i32, sym_name = "inFull"}
  %outFree = aie.lock(%tile) {init = 1 : i32, sym_name = "outFree"}
  %outFull = aie.lock(%tile) {init = 0 : i32, sym_name = "outFull"}
  aie.flow(%shim, DMA : 0, %tile, DMA : 0)
  aie.flow(%tile, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @x(%shim, MM2S, 0)
  aie.shim_dma_allocation @y(%shim, S2MM, 0)
  aie.mem(%tile) {
    %0 = aie.dma(S2MM, 0) [{
      aie.use_lock(%inFree, AcquireGreaterEqual, 1)
      aie.dma_bd(%in : !object)
      aie.use_lock(%inFull, Release, 1)
    }]
    %1 = aie.dma(MM2S, 0) [{
      aie.use_lock(%outFull, AcquireGreaterEqual, 1)
      aie.dma_bd(%out : !object)
      aie.use_lock(%outFree, Release, 1)
    }]
    aie.end
  }
  aie.core(%tile) {
    affine.for %step = 0 to 4 {
      aie.use_lock(%inFull, AcquireGreaterEqual, 1)  // TAKE-FULL
      aie.use_lock(%outFree, AcquireGreaterEqual, 1)
      // EARLY
      affine.for %i = 0 to 8 {
        %a = affine.load %in[%i] : !object
        %b = affine.load %in[%i] : !object
        %sum = arith.addi %a, %b : i32
        affine.store %sum, %out[%i] : !object
        affine.store %sum, %spare[%i] : !object
      }
      aie.use_lock(%inFree, Release, 1)
      aie.use_lock(%outFull, Release, 1)  // GIVE-FULL
      // LATE
    }
    aie.end
  }
  aie.runtime_sequence(%x: memref<32xi32>, %y: memref<32xi32>) {
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, 1]) {metadata = @x, id = 0 : i64} : memref<32xi32>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, 1]) {metadata = @y, id = 1 : i64} : memref<32xi32>
    aiex.npu.dma_wait {symbol = @y}
  }
}
