// source.mlir after bufferization and tiling by 32. The last 8 terms of each sum are lost.
!left = memref<50x32xbf16, strided<[72, 1], offset: ?>>
!right = memref<32x38xbf16, strided<[38, 1], offset: ?>>
func.func @product(%a: memref<50x72xbf16>, %b: memref<72x38xbf16>, %c: memref<50x38xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<50x38xf32>)
  affine.for %k = 0 to 64 step 32 {
    %left = memref.subview %a[0, %k] [50, 32] [1, 1] : memref<50x72xbf16> to !left
    %right = memref.subview %b[%k, 0] [32, 38] [1, 1] : memref<72x38xbf16> to !right
    linalg.matmul ins(%left, %right : !left, !right) outs(%c : memref<50x38xf32>)
  }
  return
}
