// launches: product product product
func.func @short_loop_of_products(%w: tensor<24x24xf32>, %x: tensor<24x24xf32>) -> tensor<24x24xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> tensor<24x24xf32> {
    %1 = linalg.matmul ins(%w, %h : tensor<24x24xf32>, tensor<24x24xf32>) outs(%x : tensor<24x24xf32>) -> tensor<24x24xf32>
    %2 = math.tanh %1 : tensor<24x24xf32>
    scf.yield %2 : tensor<24x24xf32>
  }
  return %0 : tensor<24x24xf32>
}

// launches: control map
func.func @doubling_until_large(%x: tensor<300xf32>) -> (tensor<300xf32>, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %limit = arith.constant 40.0 : f32
  %nothing = arith.constant dense<0.0> : tensor<f32>
  %0:2 = scf.while (%v = %x, %n = %zero) : (tensor<300xf32>, i32) -> (tensor<300xf32>, i32) {
    %top = linalg.reduce { arith.maximumf } ins(%v : tensor<300xf32>) outs(%nothing : tensor<f32>) dimensions = [0]
    %size = tensor.extract %top[] : tensor<f32>
    %small = arith.cmpf olt, %size, %limit : f32
    scf.condition(%small) %v, %n : tensor<300xf32>, i32
  } do {
  ^bb0(%v: tensor<300xf32>, %n: i32):
    %twice = arith.addf %v, %v : tensor<300xf32>
    %next = arith.addi %n, %one : i32
    scf.yield %twice, %next : tensor<300xf32>, i32
  }
  return %0#0, %0#1 : tensor<300xf32>, i32
}

// launches: control
func.func @branch_on_data(%x: tensor<70xi32>, %y: tensor<70xi32>, %flag: tensor<i1>) -> (tensor<70xi32>, tensor<70xi32>) {
  %which = tensor.extract %flag[] : tensor<i1>
  %0:2 = scf.if %which -> (tensor<70xi32>, tensor<70xi32>) {
    %1 = arith.muli %x, %y : tensor<70xi32>
    scf.yield %1, %1 : tensor<70xi32>, tensor<70xi32>
  } else {
    %1 = arith.subi %x, %y : tensor<70xi32>
    %2 = math.absi %y : tensor<70xi32>
    scf.yield %2, %1 : tensor<70xi32>, tensor<70xi32>
  }
  return %0#0, %0#1 : tensor<70xi32>, tensor<70xi32>
}

// launches: control
func.func @rows_shifted_down(%x: tensor<6x40xi32>) -> tensor<6x40xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %c0 to %c4 step %c1 iter_args(%m = %x) -> tensor<6x40xi32> {
    %below = arith.addi %i, %c1 : index
    %rows = tensor.extract_slice %m[%i, 0] [2, 40] [1, 1] : tensor<6x40xi32> to tensor<2x40xi32>
    %1 = tensor.insert_slice %rows into %m[%below, 0] [2, 40] [1, 1] : tensor<2x40xi32> into tensor<6x40xi32>
    scf.yield %1 : tensor<6x40xi32>
  }
  return %0 : tensor<6x40xi32>
}

// launches: control
func.func @tiled_by_hand(%x: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %y = tensor.empty() : tensor<8x16xf32>
  %0 = scf.forall (%i) in (8) shared_outs(%out = %y) -> tensor<8x16xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 16] [1, 1] : tensor<8x16xf32> to tensor<16xf32>
    %1 = arith.mulf %row, %row : tensor<16xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %1 into %out[%i, 0] [1, 16] [1, 1] : tensor<16xf32> into tensor<8x16xf32>
    }
  }
  return %0 : tensor<8x16xf32>
}

// launches: product
func.func @product_in_place(%a: memref<37x20xf32>, %b: memref<20x50xf32>, %c: memref<37x50xf32>) {
  linalg.matmul ins(%a, %b : memref<37x20xf32>, memref<20x50xf32>) outs(%c : memref<37x50xf32>)
  return
}

// launches: map copy
func.func @memref_transposed_onto_itself(%a: memref<12x12xi32>) {
  %t = memref.alloc() : memref<12x12xi32>
  linalg.transpose ins(%a : memref<12x12xi32>) outs(%t : memref<12x12xi32>) permutation = [1, 0]
  memref.copy %t, %a : memref<12x12xi32> to memref<12x12xi32>
  memref.dealloc %t : memref<12x12xi32>
  return
}

// launches: map scatter
func.func @views_of_memrefs(%a: memref<4x6xf32>, %b: memref<8x24xf32>) {
  %flat = memref.collapse_shape %a [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %row = memref.subview %b[3, 0] [1, 24] [1, 1] : memref<8x24xf32> to memref<24xf32, strided<[1], offset: 72>>
  linalg.add ins(%flat, %row : memref<24xf32>, memref<24xf32, strided<[1], offset: 72>>)
      outs(%row : memref<24xf32, strided<[1], offset: 72>>)
  return
}

// launches: control
func.func @running_sum_of_positives(%x: memref<50xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 1 to 50 {
    %before = affine.load %x[%i - 1] : memref<50xi32>
    %here = affine.load %x[%i] : memref<50xi32>
    %positive = arith.cmpi sgt, %before, %zero : i32
    scf.if %positive {
      %sum = arith.addi %before, %here : i32
      affine.store %sum, %x[%i] : memref<50xi32>
    }
  }
  return
}

// launches: map
func.func @choice_of_tensors(%x: tensor<70xi32>, %y: tensor<70xi32>, %flag: tensor<i1>) -> tensor<70xi32> {
  %which = tensor.extract %flag[] : tensor<i1>
  %0 = scf.if %which -> tensor<70xi32> {
    scf.yield %x : tensor<70xi32>
  } else {
    scf.yield %y : tensor<70xi32>
  }
  return %0 : tensor<70xi32>
}

// launches: map scatter scatter
func.func @halves_swapped(%x: memref<8xi32>) {
  %aside = memref.alloca() : memref<4xi32>
  %low = memref.subview %x[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %high = memref.subview %x[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  memref.copy %low, %aside : memref<4xi32, strided<[1]>> to memref<4xi32>
  linalg.copy ins(%high : memref<4xi32, strided<[1], offset: 4>>) outs(%low : memref<4xi32, strided<[1]>>)
  memref.copy %aside, %high : memref<4xi32> to memref<4xi32, strided<[1], offset: 4>>
  return
}
