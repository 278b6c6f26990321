func.func @dynamic_matmul(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%start : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
func.func @dynamic_views(%a: tensor<?x6xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 0.5 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x6xf32>
  %fewer = arith.subi %rows, %c1 : index
  %slice = tensor.extract_slice %a[1, 0] [%fewer, 6] [1, 1] : tensor<?x6xf32> to tensor<?x6xf32>
  %padded = tensor.pad %slice low[%fewer, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %half : f32
  } : tensor<?x6xf32> to tensor<?x6xf32>
  %both = tensor.concat dim(0) %padded, %a : (tensor<?x6xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
  %all = tensor.dim %both, %c0 : tensor<?x6xf32>
  %split = tensor.expand_shape %both [[0], [1, 2]] output_shape [%all, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  %r = tensor.collapse_shape %split [[0, 1, 2]] : tensor<?x2x3xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @softmax(%a: tensor<?x70xf32>) -> tensor<?x70xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<?x70xf32>) outs(%a : tensor<?x70xf32>) -> tensor<?x70xf32>
  return %r : tensor<?x70xf32>
}
func.func @pack(%a: tensor<13x15xf32>) -> (tensor<4x2x8x4xf32>, tensor<13x15xf32>) {
  %one = arith.constant 1.0 : f32
  %tiles = tensor.empty() : tensor<4x2x8x4xf32>
  %packed = linalg.pack %a padding_value(%one : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 4]
      into %tiles : tensor<13x15xf32> -> tensor<4x2x8x4xf32>
  %squares = arith.mulf %packed, %packed : tensor<4x2x8x4xf32>
  %plain = tensor.empty() : tensor<13x15xf32>
  %r = linalg.unpack %squares outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 4]
      into %plain : tensor<4x2x8x4xf32> -> tensor<13x15xf32>
  return %packed, %r : tensor<4x2x8x4xf32>, tensor<13x15xf32>
}
func.func @on_memrefs(%a: memref<?x9xf32>, %x: memref<?xf32, strided<[?], offset: ?>>, %y: memref<9xf32>) {
  linalg.vecmat ins(%x, %a : memref<?xf32, strided<[?], offset: ?>>, memref<?x9xf32>) outs(%y : memref<9xf32>)
  return
}
func.func @dot_in_bf16(%a: tensor<3000xbf16>, %b: tensor<3000xbf16>) -> tensor<bf16> {
  %zero = arith.constant dense<0.0> : tensor<bf16>
  %r = linalg.dot ins(%a, %b : tensor<3000xbf16>, tensor<3000xbf16>) outs(%zero : tensor<bf16>) -> tensor<bf16>
  return %r : tensor<bf16>
}
func.func @fp8_arithmetic(%a: tensor<90xf8E4M3FN>, %b: tensor<90xf8E4M3FN>) -> tensor<90xf8E4M3FN> {
  %sum = arith.addf %a, %b : tensor<90xf8E4M3FN>
  %r = arith.maximumf %sum, %a : tensor<90xf8E4M3FN>
  return %r : tensor<90xf8E4M3FN>
}
