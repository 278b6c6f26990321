!image = tensor<1x6x6x3x!quant.uniform<i8:f32, 0.02:-3>>
!filter = tensor<2x3x3x3x!quant.uniform<i8:f32:0, {0.1, 0.2}>>
!sums = tensor<1x6x6x2x!quant.uniform<i32:f32, 0.002>>
!features = tensor<1x6x6x2x!quant.uniform<i8:f32, 0.05:4>>
func.func @conv_rescale(%x: !image, %w: !filter, %b: tensor<2xi32>) -> !features {
  %xz = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %wz = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %b, %xz, %wz
      {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (!image, !filter, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> !sums
  %factor = "tosa.const"() {values = dense<[1518500250, 1200000000]> : tensor<2xi32>} : () -> tensor<2xi32>
  %shift = "tosa.const"() {values = dense<[32, 33]> : tensor<2xi8>} : () -> tensor<2xi8>
  %yz = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %rz = "tosa.const"() {values = dense<4> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.rescale %y, %factor, %shift, %yz, %rz
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false}
      : (!sums, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> !features
  return %r : !features
}
func.func @rescale_unsigned(%x: tensor<?xui8>) -> tensor<?xi8> {
  %factor = "tosa.const"() {values = dense<16384> : tensor<1xi16>} : () -> tensor<1xi16>
  %shift = "tosa.const"() {values = dense<14> : tensor<1xi8>} : () -> tensor<1xi8>
  %xz = "tosa.const"() {values = dense<128> : tensor<1xui8>} : () -> tensor<1xui8>
  %rz = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.rescale %x, %factor, %shift, %xz, %rz
      {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false}
      : (tensor<?xui8>, tensor<1xi16>, tensor<1xi8>, tensor<1xui8>, tensor<1xi8>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}
func.func @rescale_to_unsigned(%x: tensor<40xi8>) -> tensor<40xui8> {
  %factor = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %xz = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %rz = "tosa.const"() {values = dense<128> : tensor<1xui8>} : () -> tensor<1xui8>
  %r = tosa.rescale %x, %factor, %shift, %xz, %rz
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = true}
      : (tensor<40xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xui8>) -> tensor<40xui8>
  return %r : tensor<40xui8>
}
func.func @table8(%x: tensor<50xi8>, %table: tensor<256xi8>) -> tensor<50xi8> {
  %r = tosa.table %x, %table : (tensor<50xi8>, tensor<256xi8>) -> tensor<50xi8>
  return %r : tensor<50xi8>
}
func.func @table16(%x: tensor<50xi16>, %table: tensor<513xi16>) -> tensor<50xi32> {
  %r = tosa.table %x, %table : (tensor<50xi16>, tensor<513xi16>) -> tensor<50xi32>
  return %r : tensor<50xi32>
}
func.func @matmul_zero_points(%a: tensor<2x9x20xi8>, %b: tensor<2x20x7xi8>) -> tensor<2x9x7xi32> {
  %az = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %bz = "tosa.const"() {values = dense<-5> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.matmul %a, %b, %az, %bz : (tensor<2x9x20xi8>, tensor<2x20x7xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x9x7xi32>
  return %r : tensor<2x9x7xi32>
}
func.func @depthwise(%x: tensor<1x5x5x3xi8>, %w: tensor<3x3x3x1xi8>, %b: tensor<3xi32>) -> tensor<1x5x5x3xi32> {
  %xz = "tosa.const"() {values = dense<-7> : tensor<1xi8>} : () -> tensor<1xi8>
  %wz = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.depthwise_conv2d %x, %w, %b, %xz, %wz
      {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x5x5x3xi8>, tensor<3x3x3x1xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x3xi32>
  return %r : tensor<1x5x5x3xi32>
}
func.func @average_pool(%x: tensor<1x6x6x2xi8>) -> tensor<1x6x6x2xi8> {
  %z = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.avg_pool2d %x, %z, %z {acc_type = i32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x6x6x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x2xi8>
  return %r : tensor<1x6x6x2xi8>
}
func.func @multiply_and_divide(%a: tensor<40xi32>, %b: tensor<40xi32>) -> tensor<40xi32> {
  %shift = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %one = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %product = tosa.mul %a, %b, %shift : (tensor<40xi32>, tensor<40xi32>, tensor<1xi8>) -> tensor<40xi32>
  %odd = tosa.bitwise_or %b, %one : (tensor<40xi32>, tensor<1xi32>) -> tensor<40xi32>
  %r = tosa.intdiv %product, %odd : (tensor<40xi32>, tensor<40xi32>) -> tensor<40xi32>
  return %r : tensor<40xi32>
}
func.func @negate(%x: tensor<40xi8>) -> tensor<40xi8> {
  %z = "tosa.const"() {values = dense<100> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.negate %x, %z, %z : (tensor<40xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<40xi8>
  return %r : tensor<40xi8>
}
func.func @apply_scale(%x: tensor<40xi32>) -> tensor<40xi32> {
  %factor = arith.constant dense<1518500250> : tensor<40xi32>
  %shift = arith.constant dense<28> : tensor<40xi8>
  %r = tosa.apply_scale %x, %factor, %shift {rounding_mode = SINGLE_ROUND} : (tensor<40xi32>, tensor<40xi32>, tensor<40xi8>) -> tensor<40xi32>
  return %r : tensor<40xi32>
}
func.func @clamp_unsigned(%x: tensor<40xui8>) -> tensor<40xui8> {
  %r = tosa.clamp %x {min_val = 2 : ui8, max_val = 200 : ui8} : (tensor<40xui8>) -> tensor<40xui8>
  return %r : tensor<40xui8>
}
func.func @quantize(%x: tensor<40xf32>) -> tensor<40xf32> {
  %q = quant.qcast %x : tensor<40xf32> to tensor<40x!quant.uniform<i8:f32, 0.01:3>>
  %r = quant.dcast %q : tensor<40x!quant.uniform<i8:f32, 0.01:3>> to tensor<40xf32>
  return %r : tensor<40xf32>
}
