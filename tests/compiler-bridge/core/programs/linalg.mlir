#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @f(%a: memref<2x2x4x8xbf16>, %b: memref<2x2x8x4xbf16>, %c: memref<2x2x4x4xf32>, %image: memref<1x7x7x2xi8>,
             %filter: memref<3x3x2x4xi8>, %features: memref<1x3x3x4xi32>, %x: memref<5x300xf32>, %y: memref<300x5xf32>,
             %top: memref<5xf32>, %where: memref<5xi32>) {
  linalg.generic {indexing_maps = [affine_map<(m, n, k, r, t, s) -> (k, m, r, s)>, affine_map<(m, n, k, r, t, s) -> (n, k, s, t)>,
                                   affine_map<(m, n, k, r, t, s) -> (n, m, r, t)>],
                  iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<2x2x4x8xbf16>, memref<2x2x8x4xbf16>) outs(%c : memref<2x2x4x4xf32>) {
  ^bb0(%p: bf16, %q: bf16, %s: f32):
    %wp = arith.extf %p : bf16 to f32
    %wq = arith.extf %q : bf16 to f32
    %m = arith.mulf %wp, %wq : f32
    %r = arith.addf %s, %m : f32
    linalg.yield %r : f32
  }

  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%features : memref<1x3x3x4xi32>)
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%image, %filter : memref<1x7x7x2xi8>, memref<3x3x2x4xi8>) outs(%features : memref<1x3x3x4xi32>)

  linalg.transpose ins(%x : memref<5x300xf32>) outs(%y : memref<300x5xf32>) permutation = [1, 0]
  linalg.reduce { arith.addf } ins(%x : memref<5x300xf32>) outs(%top : memref<5xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#row, #same], iterator_types = ["parallel", "parallel"]}
      ins(%top : memref<5xf32>) outs(%x : memref<5x300xf32>) {
  ^bb0(%t: f32, %v: f32):
    %r = arith.mulf %v, %t : f32
    linalg.yield %r : f32
  }
  linalg.generic {indexing_maps = [#same, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<5x300xf32>) outs(%top, %where : memref<5xf32>, memref<5xi32>) {
  ^bb0(%v: f32, %best: f32, %at: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %better = arith.cmpf ogt, %v, %best : f32
    %r = arith.select %better, %v, %best : f32
    %s = arith.select %better, %here, %at : i32
    linalg.yield %r, %s : f32, i32
  }
  // A body that loads is left to scalar loops.
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%top : memref<5xf32>) {
  ^bb0(%v: f32):
    %i = linalg.index 0 : index
    %w = memref.load %y[%i, %i] : memref<300x5xf32>
    %r = arith.addf %v, %w : f32
    linalg.yield %r : f32
  }
  return
}
