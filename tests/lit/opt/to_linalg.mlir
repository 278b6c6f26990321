// RUN: tilegauge-opt --tilegauge-to-linalg --mlir-print-local-scope %s | FileCheck %s --implicit-check-not=tosa.

// CHECK-LABEL: @unit_dimensions
// CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
func.func @unit_dimensions(%a: tensor<1x6x1xi32>, %b: tensor<1x6x1xi32>) -> tensor<?x6x?xi32> {
  %r = tosa.sub %a, %b : (tensor<1x6x1xi32>, tensor<1x6x1xi32>) -> tensor<?x6x?xi32>
  return %r : tensor<?x6x?xi32>
}

// CHECK-LABEL: @one_real_broadcast
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>,
func.func @one_real_broadcast(%a: tensor<1x1xf32>, %b: tensor<6x1xf32>) -> tensor<6x1xf32> {
  %r = tosa.maximum %a, %b : (tensor<1x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
  return %r : tensor<6x1xf32>
}

// A size that is not known may be more than 1.
// CHECK-LABEL: @possible_broadcast
// CHECK: indexing_maps = [affine_map<(d0) -> (0)>, affine_map<(d0) -> (d0)>,
func.func @possible_broadcast(%a: tensor<1xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = tosa.add %a, %b : (tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @written_by_hand
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>]
func.func @written_by_hand(%a: memref<1x6xf32>, %b: memref<6x1xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x6xf32>) outs(%b : memref<6x1xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

module @nested {
  // CHECK-LABEL: @inside_a_module
  // CHECK: math.exp
  func.func @inside_a_module(%a: tensor<1x6xf32>) -> tensor<1x6xf32> {
    %r = tosa.exp %a : (tensor<1x6xf32>) -> tensor<1x6xf32>
    return %r : tensor<1x6xf32>
  }
}
