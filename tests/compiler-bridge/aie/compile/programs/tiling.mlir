#i = affine_map<(i) -> (i)>

// launches: map
func.func @larger_than_the_array(%x: tensor<700x1001xf32>, %row: tensor<1x1001xf32>) -> tensor<700x1001xf32> {
  %0 = tosa.add %x, %row : (tensor<700x1001xf32>, tensor<1x1001xf32>) -> tensor<700x1001xf32>
  return %0 : tensor<700x1001xf32>
}

// No tile of whole rows fits, and a DMA cannot start in the middle of a word.
// launches: copy map copy
func.func @long_odd_rows_of_bytes(%x: tensor<3x20011xi8>, %y: tensor<3x5x20011xi8>) -> tensor<3x5x20011xi8> {
  %0 = linalg.broadcast ins(%x : tensor<3x20011xi8>) outs(%y : tensor<3x5x20011xi8>) dimensions = [1]
  return %0 : tensor<3x5x20011xi8>
}

// launches: map
func.func @more_inputs_than_channels(%a: tensor<9001xi8>, %b: tensor<9001xi64>, %c: tensor<9001xi16>,
                                     %d: tensor<9001xi1>, %e: tensor<9001xi64>) -> tensor<9001xi64> {
  %0 = arith.extsi %a : tensor<9001xi8> to tensor<9001xi64>
  %1 = arith.extsi %c : tensor<9001xi16> to tensor<9001xi64>
  %2 = arith.muli %0, %b : tensor<9001xi64>
  %3 = arith.subi %1, %e : tensor<9001xi64>
  %4 = arith.select %d, %2, %3 : tensor<9001xi1>, tensor<9001xi64>
  return %4 : tensor<9001xi64>
}

// launches: map
func.func @rounds_to_nearest_even(%x: tensor<999xf32>, %y: tensor<999xbf16>) -> tensor<999xi16> {
  %0 = arith.truncf %x : tensor<999xf32> to tensor<999xbf16>
  %1 = arith.mulf %0, %y : tensor<999xbf16>
  %2 = arith.bitcast %1 : tensor<999xbf16> to tensor<999xi16>
  return %2 : tensor<999xi16>
}

// launches: loop
func.func @rows_of_a_large_table(%table: tensor<1x3000x24xf32>, %seed: tensor<1x50xi32>) -> tensor<1x50x24xf32> {
  %c = arith.constant dense<199> : tensor<1x50xi32>
  %middle = arith.constant dense<1600> : tensor<1x50xi32>
  %0 = arith.muli %seed, %c : tensor<1x50xi32>
  %1 = arith.addi %0, %middle : tensor<1x50xi32>
  %2 = tosa.gather %table, %1 : (tensor<1x3000x24xf32>, tensor<1x50xi32>) -> tensor<1x50x24xf32>
  return %2 : tensor<1x50x24xf32>
}

// launches: loop
func.func @large_resize(%x: tensor<1x70x60x3xf32>) -> tensor<1x140x120x3xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR}
      : (tensor<1x70x60x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x140x120x3xf32>
  return %0 : tensor<1x140x120x3xf32>
}

// launches: loop
func.func @slice_at_a_computed_row(%x: tensor<2000x16xi32>, %n: tensor<i32>) -> tensor<3x16xi32> {
  %c = arith.constant 1500 : i32
  %raw = tensor.extract %n[] : tensor<i32>
  %sum = arith.addi %raw, %c : i32
  %row = arith.index_cast %sum : i32 to index
  %0 = tensor.extract_slice %x[%row, 0] [3, 16] [1, 1] : tensor<2000x16xi32> to tensor<3x16xi32>
  return %0 : tensor<3x16xi32>
}

// launches: scatter
func.func @large_scatter(%x: tensor<1x900x40xf32>, %u: tensor<1x4x40xf32>) -> tensor<1x900x40xf32> {
  %at = "tosa.const"() {values = dense<[[899, 0, 431, 17]]> : tensor<1x4xi32>} : () -> tensor<1x4xi32>
  %0 = tosa.scatter %x, %at, %u : (tensor<1x900x40xf32>, tensor<1x4xi32>, tensor<1x4x40xf32>) -> tensor<1x900x40xf32>
  return %0 : tensor<1x900x40xf32>
}

// launches: scatter
func.func @large_diagonal(%x: tensor<200xi32>, %m: tensor<200x200xi32>) -> tensor<200x200xi32> {
  %0 = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<200xi32>) outs(%m : tensor<200x200xi32>) {
  ^bb0(%v: i32, %old: i32):
    %sum = arith.addi %v, %old : i32
    linalg.yield %sum : i32
  } -> tensor<200x200xi32>
  return %0 : tensor<200x200xi32>
}

// launches: map
func.func @large_branch(%x: tensor<30000xi32>, %y: tensor<30000xi32>, %flag: tensor<i1>) -> tensor<30000xi32> {
  %which = tensor.extract %flag[] : tensor<i1>
  %0 = scf.if %which -> tensor<30000xi32> {
    %1 = arith.muli %x, %y : tensor<30000xi32>
    scf.yield %1 : tensor<30000xi32>
  } else {
    %1 = arith.subi %x, %y : tensor<30000xi32>
    scf.yield %1 : tensor<30000xi32>
  }
  return %0 : tensor<30000xi32>
}

// launches: map
func.func @large_counted_while(%x: tensor<30000xi32>) -> tensor<30000xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %0:2 = scf.while (%i = %c0, %v = %x) : (index, tensor<30000xi32>) -> (index, tensor<30000xi32>) {
    %go = arith.cmpi ult, %i, %c5 : index
    scf.condition(%go) %i, %v : index, tensor<30000xi32>
  } do {
  ^bb0(%i: index, %v: tensor<30000xi32>):
    %next = arith.addi %i, %c1 : index
    %1 = arith.muli %v, %x : tensor<30000xi32>
    scf.yield %next, %1 : index, tensor<30000xi32>
  }
  return %0#1 : tensor<30000xi32>
}

// launches: loop
func.func @depthwise_in_bytes(%x: tensor<1x37x37x6xi8>, %w: tensor<3x3x6xi8>, %y: tensor<1x18x18x6xi32>) -> tensor<1x18x18x6xi32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%x, %w : tensor<1x37x37x6xi8>, tensor<3x3x6xi8>) outs(%y : tensor<1x18x18x6xi32>) -> tensor<1x18x18x6xi32>
  return %0 : tensor<1x18x18x6xi32>
}

// launches: pack pack product
func.func @quantized_convolution(%x: tensor<1x12x12x8xi8>, %w: tensor<16x3x3x8xi8>, %b: tensor<16xi32>) -> tensor<1x12x12x16xi32> {
  %xz = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %wz = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %xz, %wz {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x12x12x8xi8>, tensor<16x3x3x8xi8>, tensor<16xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x12x12x16xi32>
  return %0 : tensor<1x12x12x16xi32>
}

// The first result may not overwrite what the second is computed from.
// launches: map map copy
func.func @sum_and_difference_in_place(%a: memref<501xi16>, %b: memref<501xi16>) {
  linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]} outs(%a, %b : memref<501xi16>, memref<501xi16>) {
  ^bb0(%x: i16, %y: i16):
    %sum = arith.addi %x, %y : i16
    %difference = arith.subi %x, %y : i16
    linalg.yield %sum, %difference : i16, i16
  }
  return
}

// launches: scatter
func.func @large_loops_on_memrefs(%a: memref<150x140xi32>, %b: memref<142x150xi32>) {
  affine.for %i = 0 to 140 {
    affine.for %j = 3 to 150 step 2 {
      %v = affine.load %a[%j, %i] : memref<150x140xi32>
      affine.store %v, %b[%i + 1, %j] : memref<142x150xi32>
    }
  }
  return
}

// Its indices are quotients of the coordinates, so it needs no sweep.
// launches: map
func.func @large_bilinear_resize(%x: tensor<1x60x50x4xf32>) -> tensor<1x91x76x4xf32> {
  %scale = tosa.const_shape {values = dense<[3, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x60x50x4xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x91x76x4xf32>
  return %0 : tensor<1x91x76x4xf32>
}
