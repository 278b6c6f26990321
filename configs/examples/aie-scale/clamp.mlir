func.func @clamp(%block: memref<1024xi32>) {
  %limit = arith.constant 127 : i32
  affine.for %i = 0 to 1024 {
    %value = affine.load %block[%i] : memref<1024xi32>
    %clamped = arith.minsi %value, %limit : i32
    affine.store %clamped, %block[%i] : memref<1024xi32>
  }
  return
}
