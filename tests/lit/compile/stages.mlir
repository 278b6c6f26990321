// RUN: tilegauge compile %s --machine a100 --emit linalg > %t.linalg.mlir
// RUN: FileCheck %s --check-prefix=LINALG < %t.linalg.mlir
// RUN: tilegauge-opt %t.linalg.mlir -o /dev/null
// RUN: tilegauge compile %s --machine a100 --emit gpu > %t.gpu.mlir
// RUN: FileCheck %s --check-prefix=GPU < %t.gpu.mlir
// RUN: tilegauge-opt %t.gpu.mlir -o /dev/null
// RUN: tilegauge compile %s --machine a100 | FileCheck %s --check-prefix=PTX

// The transpose and the tanh fuse into the product, and the softmax is one kernel.
// LINALG: linalg.transpose {{.*}}tilegauge.dispatch = [0]
// LINALG: linalg.matmul {tilegauge.dispatch = [0]}
// LINALG: tilegauge.dispatch = [0]
// LINALG: math.tanh
// LINALG: tilegauge.dispatch = [1]
// LINALG-NOT: tilegauge.dispatch = [2]

// GPU: // layer_0_product<<<
// GPU-NEXT: // layer_1_reduce<<<
// GPU-NOT: <<<
// GPU: gpu.func @layer_0_product({{.*}}workgroup(
// GPU: vector.load
// GPU: gpu.barrier
// GPU: math.fma
// GPU: math.tanh
// GPU: gpu.func @layer_1_reduce(
// GPU: gpu.shuffle xor

// PTX: .entry layer_0_product(
// PTX: .loc 1 [[@LINE+8]]
// PTX: fma.rn.f32
// PTX: .entry layer_1_reduce(
// PTX: shfl.sync.bfly
func.func @layer(%x: tensor<64x96xf32>, %w: tensor<48x96xf32>) -> tensor<64x48xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x48xf32>
  %empty = tensor.empty() : tensor<96x48xf32>
  %t = linalg.transpose ins(%w : tensor<48x96xf32>) outs(%empty : tensor<96x48xf32>) permutation = [1, 0]
  %h = linalg.matmul ins(%x, %t : tensor<64x96xf32>, tensor<96x48xf32>) outs(%zero : tensor<64x48xf32>) -> tensor<64x48xf32>
  %a = math.tanh %h : tensor<64x48xf32>
  %p = linalg.softmax dimension(1) ins(%a : tensor<64x48xf32>) outs(%zero : tensor<64x48xf32>) -> tensor<64x48xf32>
  return %p : tensor<64x48xf32>
}
