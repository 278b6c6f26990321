// launches: product product product product reduce product product reduce product product reduce
func.func @transformer_layer(%x: tensor<1x24x32xf32>, %wq: tensor<1x32x32xf32>, %bq: tensor<1x1x32xf32>, %wk: tensor<1x32x32xf32>, %bk: tensor<1x1x32xf32>, %wv: tensor<1x32x32xf32>, %bv: tensor<1x1x32xf32>, %wo: tensor<1x32x32xf32>, %bo: tensor<1x1x32xf32>, %gain: tensor<1x1x32xf32>, %shift: tensor<1x1x32xf32>, %wup: tensor<1x32x64xf32>, %bup: tensor<1x1x64xf32>, %wdown: tensor<1x64x32xf32>, %bdown: tensor<1x1x32xf32>) -> tensor<1x24x32xf32> {
  %c0 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.matmul %x, %wq, %c0, %c0 : (tensor<1x24x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x32xf32>
  %1 = tosa.add %0, %bq : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %s1 = tosa.const_shape {values = dense<[24, 2, 16]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %2 = tosa.reshape %1, %s1 : (tensor<1x24x32xf32>, !tosa.shape<3>) -> tensor<24x2x16xf32>
  %3 = tosa.matmul %x, %wk, %c0, %c0 : (tensor<1x24x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x32xf32>
  %4 = tosa.add %3, %bk : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %5 = tosa.reshape %4, %s1 : (tensor<1x24x32xf32>, !tosa.shape<3>) -> tensor<24x2x16xf32>
  %6 = tosa.matmul %x, %wv, %c0, %c0 : (tensor<1x24x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x32xf32>
  %7 = tosa.add %6, %bv : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %8 = tosa.reshape %7, %s1 : (tensor<1x24x32xf32>, !tosa.shape<3>) -> tensor<24x2x16xf32>
  %9 = tosa.transpose %2 {perms = array<i32: 1, 0, 2>} : (tensor<24x2x16xf32>) -> tensor<2x24x16xf32>
  %10 = tosa.transpose %5 {perms = array<i32: 1, 2, 0>} : (tensor<24x2x16xf32>) -> tensor<2x16x24xf32>
  %11 = tosa.matmul %9, %10, %c0, %c0 : (tensor<2x24x16xf32>, tensor<2x16x24xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x24x24xf32>
  %c2 = "tosa.const"() {values = dense<3.125000e-02> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %c3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %12 = tosa.mul %11, %c2, %c3 : (tensor<2x24x24xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x24x24xf32>
  %13 = tosa.reduce_max %12 {axis = 2 : i32} : (tensor<2x24x24xf32>) -> tensor<2x24x1xf32>
  %14 = tosa.sub %12, %13 : (tensor<2x24x24xf32>, tensor<2x24x1xf32>) -> tensor<2x24x24xf32>
  %15 = tosa.exp %14 : (tensor<2x24x24xf32>) -> tensor<2x24x24xf32>
  %16 = tosa.reduce_sum %15 {axis = 2 : i32} : (tensor<2x24x24xf32>) -> tensor<2x24x1xf32>
  %17 = tosa.reciprocal %16 : (tensor<2x24x1xf32>) -> tensor<2x24x1xf32>
  %18 = tosa.mul %15, %17, %c3 : (tensor<2x24x24xf32>, tensor<2x24x1xf32>, tensor<1xi8>) -> tensor<2x24x24xf32>
  %19 = tosa.transpose %8 {perms = array<i32: 1, 0, 2>} : (tensor<24x2x16xf32>) -> tensor<2x24x16xf32>
  %20 = tosa.matmul %18, %19, %c0, %c0 : (tensor<2x24x24xf32>, tensor<2x24x16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x24x16xf32>
  %21 = tosa.transpose %20 {perms = array<i32: 1, 0, 2>} : (tensor<2x24x16xf32>) -> tensor<24x2x16xf32>
  %s4 = tosa.const_shape {values = dense<[1, 24, 32]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %22 = tosa.reshape %21, %s4 : (tensor<24x2x16xf32>, !tosa.shape<3>) -> tensor<1x24x32xf32>
  %23 = tosa.matmul %22, %wo, %c0, %c0 : (tensor<1x24x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x32xf32>
  %24 = tosa.add %23, %bo : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %25 = tosa.add %24, %x : (tensor<1x24x32xf32>, tensor<1x24x32xf32>) -> tensor<1x24x32xf32>
  %26 = tosa.reduce_sum %25 {axis = 2 : i32} : (tensor<1x24x32xf32>) -> tensor<1x24x1xf32>
  %c5 = "tosa.const"() {values = dense<3.12500000e-02> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %27 = tosa.mul %26, %c5, %c3 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x1xf32>
  %28 = tosa.sub %25, %27 : (tensor<1x24x32xf32>, tensor<1x24x1xf32>) -> tensor<1x24x32xf32>
  %29 = tosa.mul %28, %28, %c3 : (tensor<1x24x32xf32>, tensor<1x24x32xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %30 = tosa.reduce_sum %29 {axis = 2 : i32} : (tensor<1x24x32xf32>) -> tensor<1x24x1xf32>
  %31 = tosa.mul %30, %c5, %c3 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x1xf32>
  %c6 = "tosa.const"() {values = dense<1.0e-5> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %32 = tosa.add %31, %c6 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>) -> tensor<1x24x1xf32>
  %33 = tosa.rsqrt %32 : (tensor<1x24x1xf32>) -> tensor<1x24x1xf32>
  %34 = tosa.mul %28, %33, %c3 : (tensor<1x24x32xf32>, tensor<1x24x1xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %35 = tosa.mul %34, %gain, %c3 : (tensor<1x24x32xf32>, tensor<1x1x32xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %36 = tosa.add %35, %shift : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %37 = tosa.matmul %36, %wup, %c0, %c0 : (tensor<1x24x32xf32>, tensor<1x32x64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x64xf32>
  %38 = tosa.add %37, %bup : (tensor<1x24x64xf32>, tensor<1x1x64xf32>) -> tensor<1x24x64xf32>
  %c7 = "tosa.const"() {values = dense<0.5> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %39 = tosa.mul %38, %c7, %c3 : (tensor<1x24x64xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x64xf32>
  %c8 = "tosa.const"() {values = dense<0.70710678> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %40 = tosa.mul %38, %c8, %c3 : (tensor<1x24x64xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x64xf32>
  %41 = tosa.erf %40 : (tensor<1x24x64xf32>) -> tensor<1x24x64xf32>
  %c9 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %42 = tosa.add %41, %c9 : (tensor<1x24x64xf32>, tensor<1x1x1xf32>) -> tensor<1x24x64xf32>
  %43 = tosa.mul %39, %42, %c3 : (tensor<1x24x64xf32>, tensor<1x24x64xf32>, tensor<1xi8>) -> tensor<1x24x64xf32>
  %44 = tosa.matmul %43, %wdown, %c0, %c0 : (tensor<1x24x64xf32>, tensor<1x64x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x24x32xf32>
  %45 = tosa.add %44, %bdown : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  %46 = tosa.add %45, %36 : (tensor<1x24x32xf32>, tensor<1x24x32xf32>) -> tensor<1x24x32xf32>
  %47 = tosa.reduce_sum %46 {axis = 2 : i32} : (tensor<1x24x32xf32>) -> tensor<1x24x1xf32>
  %48 = tosa.mul %47, %c5, %c3 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x1xf32>
  %49 = tosa.sub %46, %48 : (tensor<1x24x32xf32>, tensor<1x24x1xf32>) -> tensor<1x24x32xf32>
  %50 = tosa.mul %49, %49, %c3 : (tensor<1x24x32xf32>, tensor<1x24x32xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %51 = tosa.reduce_sum %50 {axis = 2 : i32} : (tensor<1x24x32xf32>) -> tensor<1x24x1xf32>
  %52 = tosa.mul %51, %c5, %c3 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x24x1xf32>
  %53 = tosa.add %52, %c6 : (tensor<1x24x1xf32>, tensor<1x1x1xf32>) -> tensor<1x24x1xf32>
  %54 = tosa.rsqrt %53 : (tensor<1x24x1xf32>) -> tensor<1x24x1xf32>
  %55 = tosa.mul %49, %54, %c3 : (tensor<1x24x32xf32>, tensor<1x24x1xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %56 = tosa.mul %55, %gain, %c3 : (tensor<1x24x32xf32>, tensor<1x1x32xf32>, tensor<1xi8>) -> tensor<1x24x32xf32>
  %57 = tosa.add %56, %shift : (tensor<1x24x32xf32>, tensor<1x1x32xf32>) -> tensor<1x24x32xf32>
  return %57 : tensor<1x24x32xf32>
}

// launches: product product product
func.func @resnet_block(%x: tensor<1x10x10x32xf32>, %w0: tensor<8x1x1x32xf32>, %b0: tensor<8xf32>, %w1: tensor<8x3x3x8xf32>, %b1: tensor<8xf32>, %w2: tensor<32x1x1x8xf32>, %b2: tensor<32xf32>) -> tensor<1x10x10x32xf32> {
  %c0 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.conv2d %x, %w0, %b0, %c0, %c0 {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x10x10x32xf32>, tensor<8x1x1x32xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x10x10x8xf32>
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0e4 : f32} : (tensor<1x10x10x8xf32>) -> tensor<1x10x10x8xf32>
  %2 = tosa.conv2d %1, %w1, %b1, %c0, %c0 {acc_type = f32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x10x10x8xf32>, tensor<8x3x3x8xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x10x10x8xf32>
  %3 = tosa.clamp %2 {min_val = 0.0 : f32, max_val = 6.0e4 : f32} : (tensor<1x10x10x8xf32>) -> tensor<1x10x10x8xf32>
  %4 = tosa.conv2d %3, %w2, %b2, %c0, %c0 {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x10x10x8xf32>, tensor<32x1x1x8xf32>, tensor<32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x10x10x32xf32>
  %5 = tosa.add %4, %x : (tensor<1x10x10x32xf32>, tensor<1x10x10x32xf32>) -> tensor<1x10x10x32xf32>
  %6 = tosa.clamp %5 {min_val = 0.0 : f32, max_val = 6.0e4 : f32} : (tensor<1x10x10x32xf32>) -> tensor<1x10x10x32xf32>
  return %6 : tensor<1x10x10x32xf32>
}

// launches: reduce
func.func @softmax_of_rows(%x: tensor<9x1100xf32>) -> tensor<9x1100xf32> {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<9x1100xf32>) -> tensor<9x1xf32>
  %1 = tosa.sub %x, %0 : (tensor<9x1100xf32>, tensor<9x1xf32>) -> tensor<9x1100xf32>
  %2 = tosa.exp %1 : (tensor<9x1100xf32>) -> tensor<9x1100xf32>
  %3 = tosa.reduce_sum %2 {axis = 1 : i32} : (tensor<9x1100xf32>) -> tensor<9x1xf32>
  %4 = tosa.reciprocal %3 : (tensor<9x1xf32>) -> tensor<9x1xf32>
  %c0 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %5 = tosa.mul %2, %4, %c0 : (tensor<9x1100xf32>, tensor<9x1xf32>, tensor<1xi8>) -> tensor<9x1100xf32>
  return %5 : tensor<9x1100xf32>
}

// launches: reduce map
func.func @softmax_of_columns(%x: tensor<70x45xf32>) -> tensor<70x45xf32> {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<70x45xf32>) -> tensor<1x45xf32>
  %1 = tosa.sub %x, %0 : (tensor<70x45xf32>, tensor<1x45xf32>) -> tensor<70x45xf32>
  %2 = tosa.exp %1 : (tensor<70x45xf32>) -> tensor<70x45xf32>
  %3 = tosa.reduce_sum %2 {axis = 0 : i32} : (tensor<70x45xf32>) -> tensor<1x45xf32>
  %4 = tosa.reciprocal %3 : (tensor<1x45xf32>) -> tensor<1x45xf32>
  %c0 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %5 = tosa.mul %2, %4, %c0 : (tensor<70x45xf32>, tensor<1x45xf32>, tensor<1xi8>) -> tensor<70x45xf32>
  return %5 : tensor<70x45xf32>
}

// launches: reduce
func.func @layer_norm_in_f16(%x: tensor<7x96xf16>, %gain: tensor<1x96xf16>, %shift: tensor<1x96xf16>) -> tensor<7x96xf16> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<7x96xf16>) -> tensor<7x1xf16>
  %c0 = "tosa.const"() {values = dense<1.04166667e-02> : tensor<1x1xf16>} : () -> tensor<1x1xf16>
  %c1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %1 = tosa.mul %0, %c0, %c1 : (tensor<7x1xf16>, tensor<1x1xf16>, tensor<1xi8>) -> tensor<7x1xf16>
  %2 = tosa.sub %x, %1 : (tensor<7x96xf16>, tensor<7x1xf16>) -> tensor<7x96xf16>
  %3 = tosa.mul %2, %2, %c1 : (tensor<7x96xf16>, tensor<7x96xf16>, tensor<1xi8>) -> tensor<7x96xf16>
  %4 = tosa.reduce_sum %3 {axis = 1 : i32} : (tensor<7x96xf16>) -> tensor<7x1xf16>
  %5 = tosa.mul %4, %c0, %c1 : (tensor<7x1xf16>, tensor<1x1xf16>, tensor<1xi8>) -> tensor<7x1xf16>
  %c2 = "tosa.const"() {values = dense<1.0e-5> : tensor<1x1xf16>} : () -> tensor<1x1xf16>
  %6 = tosa.add %5, %c2 : (tensor<7x1xf16>, tensor<1x1xf16>) -> tensor<7x1xf16>
  %7 = tosa.rsqrt %6 : (tensor<7x1xf16>) -> tensor<7x1xf16>
  %8 = tosa.mul %2, %7, %c1 : (tensor<7x96xf16>, tensor<7x1xf16>, tensor<1xi8>) -> tensor<7x96xf16>
  %9 = tosa.mul %8, %gain, %c1 : (tensor<7x96xf16>, tensor<1x96xf16>, tensor<1xi8>) -> tensor<7x96xf16>
  %10 = tosa.add %9, %shift : (tensor<7x96xf16>, tensor<1x96xf16>) -> tensor<7x96xf16>
  return %10 : tensor<7x96xf16>
}

// launches: map
func.func @gelu_with_a_ragged_end(%x: tensor<67x71xf32>) -> tensor<67x71xf32> {
  %c0 = "tosa.const"() {values = dense<0.5> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %c1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.mul %x, %c0, %c1 : (tensor<67x71xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<67x71xf32>
  %c2 = "tosa.const"() {values = dense<0.70710678> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %1 = tosa.mul %x, %c2, %c1 : (tensor<67x71xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<67x71xf32>
  %2 = tosa.erf %1 : (tensor<67x71xf32>) -> tensor<67x71xf32>
  %c3 = "tosa.const"() {values = dense<1.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %3 = tosa.add %2, %c3 : (tensor<67x71xf32>, tensor<1x1xf32>) -> tensor<67x71xf32>
  %4 = tosa.mul %0, %3, %c1 : (tensor<67x71xf32>, tensor<67x71xf32>, tensor<1xi8>) -> tensor<67x71xf32>
  return %4 : tensor<67x71xf32>
}

// launches: product
func.func @quantised_convolution(%x: tensor<2x9x9x8xi8>, %w: tensor<12x3x3x8xi8>, %b: tensor<12xi32>) -> tensor<2x5x5x12xi8> {
  %c0 = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %c1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %c0, %c1 {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>} : (tensor<2x9x9x8xi8>, tensor<12x3x3x8xi8>, tensor<12xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x5x5x12xi32>
  %c2 = "tosa.const"() {values = dense<1518500250> : tensor<1xi32>} : () -> tensor<1xi32>
  %c3 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %c4 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %c5 = "tosa.const"() {values = dense<5> : tensor<1xi8>} : () -> tensor<1xi8>
  %1 = tosa.rescale %0, %c2, %c3, %c4, %c5 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2x5x5x12xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x5x5x12xi8>
  return %1 : tensor<2x5x5x12xi8>
}

// launches: product
func.func @product_with_zero_points(%a: tensor<3x20x37xi8>, %b: tensor<3x37x24xi8>) -> tensor<3x20x24xi32> {
  %c0 = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %c1 = "tosa.const"() {values = dense<-5> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.matmul %a, %b, %c0, %c1 : (tensor<3x20x37xi8>, tensor<3x37x24xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3x20x24xi32>
  return %0 : tensor<3x20x24xi32>
}

// launches: loop
func.func @depthwise_convolution(%x: tensor<1x10x10x6xf32>, %w: tensor<3x3x6x2xf32>, %b: tensor<12xf32>) -> tensor<1x10x10x12xf32> {
  %c0 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %c0, %c0 {acc_type = f32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x10x10x6xf32>, tensor<3x3x6x2xf32>, tensor<12xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x10x10x12xf32>
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0e4 : f32} : (tensor<1x10x10x12xf32>) -> tensor<1x10x10x12xf32>
  return %1 : tensor<1x10x10x12xf32>
}

// launches: loop
func.func @average_pool(%x: tensor<2x9x9x5xf32>) -> tensor<2x5x5x5xf32> {
  %c0 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.avg_pool2d %x, %c0, %c0 {acc_type = f32, kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 1, 1>} : (tensor<2x9x9x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x5x5x5xf32>
  return %0 : tensor<2x5x5x5xf32>
}

// launches: reduce
func.func @global_average_pool(%x: tensor<2x7x7x40xf32>) -> tensor<2x1x1x40xf32> {
  %c0 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.avg_pool2d %x, %c0, %c0 {acc_type = f32, kernel = array<i64: 7, 7>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<2x7x7x40xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1x1x40xf32>
  return %0 : tensor<2x1x1x40xf32>
}
