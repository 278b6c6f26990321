func.func @layer(%a: tensor<1x128x64xbf16>, %b: tensor<1x64x128xbf16>) -> tensor<1x128x128xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %product = tosa.matmul %a, %b, %zero, %zero
      : (tensor<1x128x64xbf16>, tensor<1x64x128xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x128x128xf32>
  %twice = tosa.add %product, %product : (tensor<1x128x128xf32>, tensor<1x128x128xf32>) -> tensor<1x128x128xf32>
  return %twice : tensor<1x128x128xf32>
}
