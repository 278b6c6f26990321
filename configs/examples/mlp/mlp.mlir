// A two-layer perceptron on a batch of 512: y = relu(x w1 + b1) w2 + b2.
func.func @mlp(%x: tensor<1x512x256xf32>, %w1: tensor<1x256x512xf32>, %b1: tensor<1x1x512xf32>,
               %w2: tensor<1x512x128xf32>, %b2: tensor<1x1x128xf32>) -> tensor<1x512x128xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %xw = tosa.matmul %x, %w1, %zero, %zero
      : (tensor<1x512x256xf32>, tensor<1x256x512xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x512x512xf32>
  %biased = tosa.add %xw, %b1 : (tensor<1x512x512xf32>, tensor<1x1x512xf32>) -> tensor<1x512x512xf32>
  %hidden = tosa.clamp %biased {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32}
      : (tensor<1x512x512xf32>) -> tensor<1x512x512xf32>
  %hw = tosa.matmul %hidden, %w2, %zero, %zero
      : (tensor<1x512x512xf32>, tensor<1x512x128xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x512x128xf32>
  %y = tosa.add %hw, %b2 : (tensor<1x512x128xf32>, tensor<1x1x128xf32>) -> tensor<1x512x128xf32>
  return %y : tensor<1x512x128xf32>
}
