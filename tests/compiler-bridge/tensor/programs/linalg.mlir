#i = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>

// launches: reduce reduce reduce
func.func @matvec_vecmat_dot(%a: tensor<45x300xf32>, %x: tensor<300xf32>, %y: tensor<45xf32>, %s: tensor<f32>)
    -> (tensor<45xf32>, tensor<300xf32>, tensor<f32>) {
  %0 = linalg.matvec ins(%a, %x : tensor<45x300xf32>, tensor<300xf32>) outs(%y : tensor<45xf32>) -> tensor<45xf32>
  %1 = linalg.vecmat ins(%y, %a : tensor<45xf32>, tensor<45x300xf32>) outs(%x : tensor<300xf32>) -> tensor<300xf32>
  %2 = linalg.dot ins(%x, %x : tensor<300xf32>, tensor<300xf32>) outs(%s : tensor<f32>) -> tensor<f32>
  return %0, %1, %2 : tensor<45xf32>, tensor<300xf32>, tensor<f32>
}

// launches: product
func.func @convolution_channels_first(%x: tensor<2x3x13x13xf32>, %w: tensor<10x3x3x3xf32>, %y: tensor<2x10x5x5xf32>)
    -> tensor<2x10x5x5xf32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%x, %w : tensor<2x3x13x13xf32>, tensor<10x3x3x3xf32>) outs(%y : tensor<2x10x5x5xf32>) -> tensor<2x10x5x5xf32>
  return %0 : tensor<2x10x5x5xf32>
}

// launches: product_parts product_sum
func.func @deep_product(%a: tensor<16x12000xi32>, %b: tensor<12000x20xi32>, %c: tensor<16x20xi32>) -> tensor<16x20xi32> {
  %0 = linalg.matmul ins(%a, %b : tensor<16x12000xi32>, tensor<12000x20xi32>) outs(%c : tensor<16x20xi32>) -> tensor<16x20xi32>
  %1 = math.absi %0 : tensor<16x20xi32>
  return %1 : tensor<16x20xi32>
}

// launches: reduce_parts reduce
func.func @long_sum_in_f64(%x: tensor<100003xf64>, %s: tensor<f64>) -> tensor<f64> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<100003xf64>) outs(%s : tensor<f64>) dimensions = [0]
  return %0 : tensor<f64>
}

// launches: reduce_parts reduce
func.func @long_columns(%x: tensor<9000x12xi64>, %s: tensor<12xi64>) -> tensor<12xi64> {
  %0 = linalg.reduce { arith.addi } ins(%x : tensor<9000x12xi64>) outs(%s : tensor<12xi64>) dimensions = [0]
  return %0 : tensor<12xi64>
}

// launches: reduce_parts reduce
func.func @long_last_argmin(%x: tensor<70001xi16>) -> tensor<index> {
  %top = arith.constant dense<99> : tensor<i16>
  %none = arith.constant dense<0> : tensor<index>
  %0:2 = linalg.generic {indexing_maps = [#i, #all, #all], iterator_types = ["reduction"]}
      ins(%x : tensor<70001xi16>) outs(%top, %none : tensor<i16>, tensor<index>) {
  ^bb0(%v: i16, %least: i16, %at: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpi sle, %v, %least : i16
    %key = arith.minsi %v, %least : i16
    %place = arith.select %wins, %i, %at : index
    linalg.yield %key, %place : i16, index
  } -> (tensor<i16>, tensor<index>)
  return %0#1 : tensor<index>
}

// launches: loop
func.func @horner(%c: tensor<20x50xf32>, %x: tensor<20xf32>) -> tensor<20xf32> {
  %0 = linalg.generic {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%c, %x : tensor<20x50xf32>, tensor<20xf32>) outs(%x : tensor<20xf32>) {
  ^bb0(%term: f32, %at: f32, %sum: f32):
    %scaled = arith.mulf %sum, %at : f32
    %next = arith.addf %scaled, %term : f32
    linalg.yield %next : f32
  } -> tensor<20xf32>
  return %0 : tensor<20xf32>
}

// launches: map
func.func @results_in_two_layouts(%x: tensor<9x14xf32>, %t: tensor<14x9xf32>) -> (tensor<9x14xf32>, tensor<14x9xf32>) {
  %0:2 = linalg.generic {indexing_maps = [#ij, #ji], iterator_types = ["parallel", "parallel"]}
      outs(%x, %t : tensor<9x14xf32>, tensor<14x9xf32>) {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum, %a : f32, f32
  } -> (tensor<9x14xf32>, tensor<14x9xf32>)
  return %0#0, %0#1 : tensor<9x14xf32>, tensor<14x9xf32>
}

// launches: copy scatter
func.func @overwritten_diagonal(%x: tensor<40xf32>, %m: tensor<40x40xf32>) -> tensor<40x40xf32> {
  %0 = linalg.generic {indexing_maps = [#i, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<40xf32>) outs(%m : tensor<40x40xf32>) {
  ^bb0(%v: f32, %old: f32):
    linalg.yield %v : f32
  } -> tensor<40x40xf32>
  return %0 : tensor<40x40xf32>
}

// launches: map
func.func @branch_in_a_payload(%x: tensor<30xi32>, %table: tensor<8xi32>) -> tensor<30xi32> {
  %0 = linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} outs(%x : tensor<30xi32>) {
  ^bb0(%v: i32):
    %zero = arith.constant 0 : i32
    %inside = arith.cmpi sge, %v, %zero : i32
    %found = scf.if %inside -> i32 {
      %i = arith.index_cast %v : i32 to index
      %entry = tensor.extract %table[%i] : tensor<8xi32>
      scf.yield %entry : i32
    } else {
      scf.yield %v : i32
    }
    linalg.yield %found : i32
  } -> tensor<30xi32>
  return %0 : tensor<30xi32>
}

// launches: map
func.func @nothing_to_add(%a: tensor<5x0xf32>, %b: tensor<0x6xf32>, %c: tensor<5x6xf32>) -> (tensor<5x6xf32>, tensor<5x0xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<5x0xf32>, tensor<0x6xf32>) outs(%c : tensor<5x6xf32>) -> tensor<5x6xf32>
  %1 = arith.negf %a : tensor<5x0xf32>
  return %0, %1 : tensor<5x6xf32>, tensor<5x0xf32>
}

// launches: map map map
func.func @results_that_exist_already(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xi1>, f32) {
  %flags = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %c1 = arith.constant 1 : index
  %0 = arith.mulf %x, %x : tensor<3xf32>
  %1 = tensor.extract %x[%c1] : tensor<3xf32>
  return %x, %0, %0, %flags, %1 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xi1>, f32
}

// launches: map
func.func @tensors_from_scalars(%s: tensor<f32>, %n: tensor<i32>) -> tensor<12xf32> {
  %c4 = arith.constant 4 : index
  %v = tensor.extract %s[] : tensor<f32>
  %w = arith.negf %v : f32
  %0 = tensor.from_elements %v, %w, %w : tensor<3xf32>
  %1 = tensor.splat %w : tensor<4xf32>
  %2 = tensor.generate {
  ^bb0(%i: index):
    %int = arith.index_cast %i : index to i32
    %real = arith.sitofp %int : i32 to f32
    tensor.yield %real : f32
  } : tensor<5xf32>
  %raw = tensor.extract %n[] : tensor<i32>
  %wide = arith.index_castui %raw : i32 to index
  %at = arith.remui %wide, %c4 : index
  %3 = tensor.insert %v into %1[%at] : tensor<4xf32>
  %4 = tensor.concat dim(0) %0, %3, %2 : (tensor<3xf32>, tensor<4xf32>, tensor<5xf32>) -> tensor<12xf32>
  return %4 : tensor<12xf32>
}

// launches: map map
func.func @pack_and_unpack(%x: tensor<10x13xf32>, %y: tensor<3x2x4x8xf32>) -> (tensor<3x2x4x8xf32>, tensor<10x13xf32>) {
  %zero = arith.constant 0.0 : f32
  %0 = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %y
      : tensor<10x13xf32> -> tensor<3x2x4x8xf32>
  %1 = linalg.unpack %y inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %x : tensor<3x2x4x8xf32> -> tensor<10x13xf32>
  return %0, %1 : tensor<3x2x4x8xf32>, tensor<10x13xf32>
}

// launches: loop reduce
func.func @named_ops(%x: tensor<1x6x6x4xf32>, %c: tensor<4xf32>, %y: tensor<1x3x3x4xf32>) -> tensor<1x3x3xf32> {
  %window = tensor.empty() : tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<1x3x3xf32>
  %0 = linalg.broadcast ins(%c : tensor<4xf32>) outs(%x : tensor<1x6x6x4xf32>) dimensions = [0, 1, 2]
  %1 = linalg.map { arith.subf } ins(%x, %0 : tensor<1x6x6x4xf32>, tensor<1x6x6x4xf32>) outs(%x : tensor<1x6x6x4xf32>)
  %2 = linalg.elementwise kind = #linalg.elementwise_kind<square> ins(%1 : tensor<1x6x6x4xf32>)
      outs(%x : tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32>
  %3 = linalg.pooling_nhwc_min {strides = dense<2> : tensor<2xi64>} ins(%2, %window : tensor<1x6x6x4xf32>, tensor<2x2xf32>)
      outs(%y : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  %4 = linalg.reduce { arith.addf } ins(%3 : tensor<1x3x3x4xf32>) outs(%zero : tensor<1x3x3xf32>) dimensions = [3]
  return %4 : tensor<1x3x3xf32>
}

// launches: product
func.func @packed_product(%a: tensor<3x5x8x4xi8>, %b: tensor<2x5x8x4xi8>, %c: tensor<3x2x8x8xi32>) -> tensor<3x2x8x8xi32> {
  %0 = linalg.mmt4d ins(%a, %b : tensor<3x5x8x4xi8>, tensor<2x5x8x4xi8>) outs(%c : tensor<3x2x8x8xi32>) -> tensor<3x2x8x8xi32>
  return %0 : tensor<3x2x8x8xi32>
}

// launches: product
func.func @shortest_paths(%d: tensor<37x37xf32>) -> tensor<37x37xf32> {
  %0 = linalg.generic {iterator_types = ["parallel", "reduction", "parallel"], indexing_maps = [
      affine_map<(i, k, j) -> (i, k)>, affine_map<(i, k, j) -> (k, j)>, affine_map<(i, k, j) -> (j, i)>]}
      ins(%d, %d : tensor<37x37xf32>, tensor<37x37xf32>) outs(%d : tensor<37x37xf32>) {
  ^bb0(%first: f32, %second: f32, %best: f32):
    %length = arith.addf %first, %second : f32
    %shorter = arith.minimumf %best, %length : f32
    linalg.yield %shorter : f32
  } -> tensor<37x37xf32>
  return %0 : tensor<37x37xf32>
}
