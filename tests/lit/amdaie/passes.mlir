// RUN: tilegauge-opt %s --amdaie-dma-composition | FileCheck %s --check-prefixes=CHECK,LOOSE
// RUN: tilegauge-opt %s --amdaie-dma-composition=exact | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: tilegauge-opt %s --iree-amdaie-dma-composition=bound-circular | FileCheck %s --check-prefix=BOUND
// RUN: tilegauge-opt %s --amdaie-dma-loop-subsumption 2>&1 >/dev/null | FileCheck %s --check-prefix=WARN

!host = !amdaie.logicalobjectfifo<memref<65536xi32>>
!bytes = !amdaie.logicalobjectfifo<memref<65536xi8>>
!l2 = !amdaie.logicalobjectfifo<memref<4096xi32, 1>>
!l1 = !amdaie.logicalobjectfifo<memref<1024xi32, 2>>

module attributes {hal.executable.target = #hal.executable.target<"amd-aie", "amdaie-pdi-fb", {target_device = "npu1_4col"}>} {

// CHECK-LABEL: @nest
// CHECK:       %[[T:.+]] = amdaie.npu.dma_cpy_nd async_source %0([] [] [], [0, 0, 0, 0] [3, 2, 8, 16] [4096, 32, 256, 1])
// CHECK-NEXT:  amdaie.npu.dma_wait(%[[T]]
// CHECK-NEXT:  return
func.func @nest(%to: !l2, %from: !host) {
  %c = amdaie.connection(%to, %from) : (!l2, !host)
  scf.forall (%i) in (3) {
    %row = affine.apply affine_map<(d0) -> (d0 * 16)>(%i)
    %left = amdaie.npu.dma_cpy_nd async_source %c([] [] [], [%row, 0] [8, 16] [256, 1])
    amdaie.npu.dma_wait(%left : !amdaie.async_source_token)
    %right = amdaie.npu.dma_cpy_nd async_source %c([] [] [], [%row, 32] [8, 16] [256, 1])
    amdaie.npu.dma_wait(%right : !amdaie.async_source_token)
  }
  return
}

// CHECK-LABEL: @barrier
// CHECK:       [0] [8] [1]
// CHECK:       scf.forall
// CHECK-NEXT:  [16] [8] [1]
func.func @barrier(%to: !l2, %from: !host) {
  %c = amdaie.connection(%to, %from) : (!l2, !host)
  amdaie.npu.dma_cpy_nd %c([] [] [], [0] [8] [1])
  scf.forall (%i) in (3) {
    amdaie.npu.dma_cpy_nd %c([] [] [], [16] [8] [1])
    amdaie.npu.barrier
  }
  return
}

// The task that leaves takes its part of the wait along.
// CHECK-LABEL: @shared_wait
// CHECK:       %[[OUT:.+]] = amdaie.npu.dma_cpy_nd async_source %0([] [] [], [0, 0] [3, 8] [0, 1])
// CHECK:       scf.forall
// CHECK:       amdaie.npu.dma_wait(%{{[0-9]+}} : !amdaie.async_source_token)
// CHECK-NEXT:  }
// CHECK-NEXT:  amdaie.npu.dma_wait(%[[OUT]] :
func.func @shared_wait(%to: !l2, %from: !host, %size: index) {
  %c = amdaie.connection(%to, %from) : (!l2, !host)
  %d = amdaie.connection(%to, %from) : (!l2, !host)
  scf.forall (%i) in (3) {
    %known = amdaie.npu.dma_cpy_nd async_source %c([] [] [], [0] [8] [1])
    %unknown = amdaie.npu.dma_cpy_nd async_source %d([] [] [], [0] [%size] [1])
    amdaie.npu.dma_wait(%known, %unknown : !amdaie.async_source_token, !amdaie.async_source_token)
  }
  return
}

// The host's side could take a fourth dimension, and the core's cannot.
// CHECK-LABEL:   @each_side_has_its_own_limit
// CHECK-COUNT-2: [2, 2, 4] [64, 16, 1]
func.func @each_side_has_its_own_limit(%to: !l1, %from: !host) {
  %c = amdaie.connection(%to, %from) : (!l1, !host)
  amdaie.npu.dma_cpy_nd %c([0, 0, 0] [2, 2, 4] [64, 16, 1], [0] [16] [1])
  amdaie.npu.dma_cpy_nd %c([0, 0, 4] [2, 2, 4] [64, 16, 1], [16] [16] [1])
  return
}

// CHECK-LABEL: @ring_that_unrolls
// CHECK:       [2, 3, 2, 4, 4, 8] [2048, 0, 512, 8, 64, 1]
// BOUND-LABEL: @ring_that_unrolls
// BOUND:       scf.forall
func.func @ring_that_unrolls(%to: !l1, %from: !l2) {
  %c = amdaie.connection(%to, %from) : (!l1, !l2)
  scf.forall (%half, %again) in (2, 3) {
    amdaie.npu.circular_dma_cpy_nd %c([] [] [], [%half, 0, 0, 0, 0] [1, 2, 4, 4, 8] [2048, 512, 8, 64, 1])
  }
  return
}

// CHECK-LABEL: @ring_of_five_strides
// LOOSE:       [2, 2, 4, 4, 8] [2048, 512, 8, 64, 1]
// EXACT:       scf.forall
func.func @ring_of_five_strides(%to: !l1, %from: !l2) {
  %c = amdaie.connection(%to, %from) : (!l1, !l2)
  scf.forall (%half) in (2) {
    amdaie.npu.circular_dma_cpy_nd %c([] [] [], [%half, 0, 0, 0, 0] [1, 2, 4, 4, 8] [2048, 512, 8, 64, 1])
  }
  return
}

// CHECK-LABEL: @ring_past_the_pool
// LOOSE:       [5, 5, 64] [64, 0, 1]
// EXACT:       scf.forall
func.func @ring_past_the_pool(%to: !l1, %from: !l2) {
  %c = amdaie.connection(%to, %from) : (!l1, !l2)
  scf.forall (%row, %again) in (5, 5) {
    amdaie.npu.circular_dma_cpy_nd %c([] [] [], [%row, 0] [1, 64] [64, 1])
  }
  return
}

// 2044 bytes are 511 words.
// CHECK-LABEL: @limits_count_words
// LOOSE:       [4, 2, 1022] [4096, 1022, 1]
// EXACT:       [4, 2044] [4096, 1]
func.func @limits_count_words(%to: !l2, %from: !bytes) {
  %c = amdaie.connection(%to, %from) : (!l2, !bytes)
  amdaie.npu.dma_cpy_nd %c([] [] [], [0, 0] [4, 2044] [4096, 1])
  return
}

// CHECK-LABEL: @diagonal
// LOOSE:       [4, 4, 8] [256, 1, 1]
// EXACT:       [4, 8] [257, 1]
// WARN:        passes.mlir":[[@LINE+4]]:5): warning: one induction variable moves several offsets
func.func @diagonal(%to: !l2, %from: !host) {
  %c = amdaie.connection(%to, %from) : (!l2, !host)
  scf.forall (%i) in (4) {
    amdaie.npu.dma_cpy_nd %c([] [] [], [%i, %i] [1, 8] [256, 1])
  }
  return
}

// CHECK-LABEL: @one_element_keeps_its_pattern
// CHECK:       [0] [1] [1]
func.func @one_element_keeps_its_pattern(%to: !l2, %from: !host) {
  %c = amdaie.connection(%to, %from) : (!l2, !host)
  amdaie.npu.dma_cpy_nd %c([] [] [], [0, 0] [1, 1] [8, 1])
  return
}

}
