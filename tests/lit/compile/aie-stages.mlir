// RUN: rm -rf %t
// RUN: tilegauge compile %s --machine npu1 --emit linalg | FileCheck %s --check-prefix=LINALG
// RUN: tilegauge compile %s --machine npu1 --emit amdaie | FileCheck %s --check-prefix=AMDAIE
// RUN: tilegauge compile %s --machine npu1 | FileCheck %s --check-prefix=AIE

// Each stage is a workload that gives the same bits, and one of amdaie has the last stage too.
// RUN: tilegauge run %s --machine npu1 --out %t/values
// RUN: tilegauge compile %s --machine npu1 --emit linalg --out %t/linalg
// RUN: tilegauge compile %s --machine npu1 --emit amdaie --out %t/amdaie
// RUN: tilegauge compile %t/amdaie/workload.json --out %t/aie
// RUN: tilegauge run %t/linalg/workload.json --out %t/linalg/values
// RUN: tilegauge run %t/amdaie/workload.json --out %t/amdaie/values
// RUN: tilegauge run %t/aie/workload.json --out %t/aie/values
// RUN: cmp %t/values/result0.npy %t/linalg/values/result0.npy
// RUN: cmp %t/values/result0.npy %t/amdaie/values/result0.npy
// RUN: cmp %t/values/result0.npy %t/aie/values/result0.npy
// RUN: not tilegauge compile %t/aie/workload.json --emit amdaie 2>&1 | FileCheck %s --check-prefix=EARLIER

// LINALG: linalg.matmul {tilegauge.dispatch = [0]}
// LINALG: tilegauge.dispatch = [1]
// LINALG: math.tanh
// LINALG: linalg.reduce
// LINALG-SAME: tilegauge.dispatch = [1]

// AMDAIE: func.func @layer_0_product()
// AMDAIE: func.func @layer_1_reduce()
// AMDAIE: amdaie.core
// AMDAIE: amdaie.npu.circular_dma_cpy_nd
// AMDAIE: amdaie.npu.dma_cpy_nd
// AMDAIE: math.tanh {{.*}} : vector<
// AMDAIE: arith.maximumf {{.*}} : vector<

// AIE: aie.runtime_sequence @layer_0_product(
// AIE: aie.runtime_sequence @layer_1_reduce(

// EARLIER: this program is at the level of aie, and has no earlier stage
func.func @layer(%x: tensor<33x32xbf16>, %w: tensor<32x48xbf16>, %floor: tensor<33xbf16>) -> tensor<33xbf16> {
  %zero = arith.constant dense<0.0> : tensor<33x48xf32>
  %h = linalg.matmul ins(%x, %w : tensor<33x32xbf16>, tensor<32x48xbf16>) outs(%zero : tensor<33x48xf32>) -> tensor<33x48xf32>
  %a = math.tanh %h : tensor<33x48xf32>
  %n = arith.truncf %a : tensor<33x48xf32> to tensor<33x48xbf16>
  %m = linalg.reduce { arith.maximumf } ins(%n : tensor<33x48xbf16>) outs(%floor : tensor<33xbf16>) dimensions = [1]
  return %m : tensor<33xbf16>
}
