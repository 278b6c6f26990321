// The first bottleneck block of ResNet-50's third stage: 1x1, 3x3 with stride 2, and 1x1 convolutions, beside a
// projection of the input. Each batch norm is folded into its convolution's weights and bias.
!input = tensor<1x56x56x256xf32>
!narrow = tensor<1x56x56x128xf32>
!small = tensor<1x28x28x128xf32>
!output = tensor<1x28x28x512xf32>
// TOSA wants the last window to end at the edge, so the projection leaves out the row and column that it skips.
!cropped = tensor<1x55x55x256xf32>
!w1 = tensor<128x1x1x256xf32>
!w2 = tensor<128x3x3x128xf32>
!w3 = tensor<512x1x1x128xf32>
!wp = tensor<512x1x1x256xf32>
!few = tensor<128xf32>
!many = tensor<512xf32>
!zero = tensor<1xf32>

func.func @block(%x: !input, %w1: !w1, %b1: !few, %w2: !w2, %b2: !few, %w3: !w3, %b3: !many, %wp: !wp, %bp: !many)
    -> !output {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %c1 = tosa.conv2d %x, %w1, %b1, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (!input, !w1, !few, !zero, !zero) -> !narrow
  %r1 = tosa.clamp %c1 {min_val = 0.0 : f32, max_val = 3.40282347e+38 : f32} : (!narrow) -> !narrow
  %c2 = tosa.conv2d %r1, %w2, %b2, %zero, %zero
      {acc_type = f32, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>}
      : (!narrow, !w2, !few, !zero, !zero) -> !small
  %r2 = tosa.clamp %c2 {min_val = 0.0 : f32, max_val = 3.40282347e+38 : f32} : (!small) -> !small
  %c3 = tosa.conv2d %r2, %w3, %b3, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (!small, !w3, !many, !zero, !zero) -> !output

  %origin = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 55, 55, 256]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %cropped = tosa.slice %x, %origin, %size : (!input, !tosa.shape<4>, !tosa.shape<4>) -> !cropped
  %shortcut = tosa.conv2d %cropped, %wp, %bp, %zero, %zero
      {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>}
      : (!cropped, !wp, !many, !zero, !zero) -> !output

  %sum = tosa.add %c3, %shortcut : (!output, !output) -> !output
  %y = tosa.clamp %sum {min_val = 0.0 : f32, max_val = 3.40282347e+38 : f32} : (!output) -> !output
  return %y : !output
}
