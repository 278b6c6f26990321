// A product whose inner size is no multiple of 32.
!a = tensor<50x72xbf16>
!b = tensor<72x38xbf16>
!c = tensor<50x38xf32>
func.func @product(%a: !a, %b: !b) -> !c {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !c
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !c) -> !c
  %c = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c
  return %c : !c
}
