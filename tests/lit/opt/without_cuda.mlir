// With a toolkit in the environment, upstream would link its libdevice.
// RUN: tilegauge compile %s --machine a100 > %t.plain
// RUN: mkdir -p %t.cuda/nvvm/libdevice && echo damaged > %t.cuda/nvvm/libdevice/libdevice.10.bc
// RUN: env CUDA_HOME=%t.cuda CUDA_ROOT=%t.cuda CUDA_PATH=%t.cuda tilegauge compile %s --machine a100 > %t.other
// RUN: diff %t.plain %t.other
// RUN: FileCheck %s --implicit-check-not=__nv_ --implicit-check-not=.extern < %t.plain

// CHECK: .target sm_80
// CHECK: .loc 1 [[@LINE+4]] 8
// CHECK: ex2.approx
// CHECK: .file 1 "{{.*}}without_cuda.mlir"
func.func @main(%a: tensor<64xf32>) -> tensor<64xf32> {
  %r = tosa.exp %a : (tensor<64xf32>) -> tensor<64xf32>
  return %r : tensor<64xf32>
}
