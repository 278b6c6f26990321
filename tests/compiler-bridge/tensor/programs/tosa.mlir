// launches: reduce reduce
func.func @argmax_with_ties(%x: tensor<37x700xi8>) -> (tensor<37xi32>, tensor<700xi32>) {
  %0 = tosa.argmax %x {axis = 1 : i32} : (tensor<37x700xi8>) -> tensor<37xi32>
  %1 = tosa.argmax %x {axis = 0 : i32} : (tensor<37x700xi8>) -> tensor<700xi32>
  return %0, %1 : tensor<37xi32>, tensor<700xi32>
}

// launches: reduce
func.func @all_and_any(%x: tensor<50x3xi1>) -> (tensor<50x1xi1>, tensor<50x1xi1>) {
  %0 = tosa.reduce_all %x {axis = 1 : i32} : (tensor<50x3xi1>) -> tensor<50x1xi1>
  %1 = tosa.reduce_any %x {axis = 1 : i32} : (tensor<50x3xi1>) -> tensor<50x1xi1>
  return %0, %1 : tensor<50x1xi1>, tensor<50x1xi1>
}

// launches: map
func.func @gather_rows(%x: tensor<2x9x20xf32>, %i: tensor<2x30xi32>) -> tensor<2x30x20xf32> {
  %0 = tosa.abs %i : (tensor<2x30xi32>) -> tensor<2x30xi32>
  %1 = tosa.gather %x, %0 : (tensor<2x9x20xf32>, tensor<2x30xi32>) -> tensor<2x30x20xf32>
  return %1 : tensor<2x30x20xf32>
}

// launches: control
func.func @scatter_rows(%x: tensor<1x9x20xf32>, %u: tensor<1x3x20xf32>) -> tensor<1x9x20xf32> {
  %c0 = "tosa.const"() {values = dense<[[7, 0, 4]]> : tensor<1x3xi32>} : () -> tensor<1x3xi32>
  %0 = tosa.scatter %x, %c0, %u : (tensor<1x9x20xf32>, tensor<1x3xi32>, tensor<1x3x20xf32>) -> tensor<1x9x20xf32>
  return %0 : tensor<1x9x20xf32>
}

// launches: map
func.func @views_of_views(%x: tensor<6x10xf32>) -> tensor<33x28xf32> {
  %0 = tosa.reverse %x {axis = 1 : i32} : (tensor<6x10xf32>) -> tensor<6x10xf32>
  %1 = tosa.concat %x, %0 {axis = 0 : i32} : (tensor<6x10xf32>, tensor<6x10xf32>) -> tensor<12x10xf32>
  %s0 = tosa.const_shape {values = dense<[1, 2, 0, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c1 = "tosa.const"() {values = dense<1.5> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.pad %1, %s0, %c1 : (tensor<12x10xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<15x13xf32>
  %s2 = tosa.const_shape {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s3 = tosa.const_shape {values = dense<[14, 11]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.slice %2, %s2, %s3 : (tensor<15x13xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<14x11xf32>
  %s4 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.tile %3, %s4 : (tensor<14x11xf32>, !tosa.shape<2>) -> tensor<28x33xf32>
  %5 = tosa.transpose %4 {perms = array<i32: 1, 0>} : (tensor<28x33xf32>) -> tensor<33x28xf32>
  return %5 : tensor<33x28xf32>
}

// launches: transpose transpose
func.func @large_transposes(%x: tensor<3x44x50xf32>, %y: tensor<67x75xi16>) -> (tensor<3x50x44xf32>, tensor<75x67xi16>) {
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<3x44x50xf32>) -> tensor<3x50x44xf32>
  %1 = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<67x75xi16>) -> tensor<75x67xi16>
  return %0, %1 : tensor<3x50x44xf32>, tensor<75x67xi16>
}

// launches: map
func.func @bilinear_resize(%x: tensor<1x5x5x3xf32>) -> tensor<1x9x9x3xf32> {
  %s0 = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %s1 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %s0, %s1, %s1 {mode = BILINEAR} : (tensor<1x5x5x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x9x9x3xf32>
  return %0 : tensor<1x9x9x3xf32>
}

// launches: map
func.func @select_and_casts(%x: tensor<80x64xf32>, %y: tensor<80x64xbf16>) -> (tensor<80x64xi1>, tensor<80x64xi8>) {
  %0 = tosa.cast %y : (tensor<80x64xbf16>) -> tensor<80x64xf32>
  %1 = tosa.greater %x, %0 : (tensor<80x64xf32>, tensor<80x64xf32>) -> tensor<80x64xi1>
  %c0 = "tosa.const"() {values = dense<100.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %c1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %2 = tosa.mul %x, %c0, %c1 : (tensor<80x64xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<80x64xf32>
  %3 = tosa.select %1, %2, %x : (tensor<80x64xi1>, tensor<80x64xf32>, tensor<80x64xf32>) -> tensor<80x64xf32>
  %4 = tosa.cast %3 : (tensor<80x64xf32>) -> tensor<80x64xi8>
  return %1, %4 : tensor<80x64xi1>, tensor<80x64xi8>
}

// launches: map
func.func @division_under_a_pad(%x: tensor<4x6xi32>, %d: tensor<4x6xi32>) -> tensor<8x8xi32> {
  %0 = tosa.abs %d : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %c0 = "tosa.const"() {values = dense<1> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
  %1 = tosa.add %0, %c0 : (tensor<4x6xi32>, tensor<1x1xi32>) -> tensor<4x6xi32>
  %2 = tosa.intdiv %x, %1 : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %s1 = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c2 = "tosa.const"() {values = dense<7> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = tosa.pad %2, %s1, %c2 : (tensor<4x6xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<8x8xi32>
  return %3 : tensor<8x8xi32>
}
