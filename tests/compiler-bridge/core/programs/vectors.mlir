#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (n, k)>
#c = affine_map<(m, n, k) -> (m, n)>
!out = memref<24x16xi32>

func.func @f(%in: memref<6x8xi32>, %narrow: memref<4x8xi8>, %real: memref<4x4xf32>, %out: !out) {
  %pad = arith.constant -9 : i32
  %pad8 = arith.constant 0 : i8
  %padf = arith.constant 0.0 : f32
  %v = vector.transfer_read %in[%c0, %c0], %pad {in_bounds = [true, true]} : memref<6x8xi32>, vector<4x4xi32>
  %w = vector.transfer_read %in[%c3, %c5], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<6x8xi32>, vector<4x4xi32>
  %row = vector.load %in[%c5, %c1] : memref<6x8xi32>, vector<4xi32>
  %x = vector.shape_cast %w : vector<4x4xi32> to vector<16xi32>
  vector.store %x, %out[%c0, %c0] : !out, vector<16xi32>
  %rows = vector.load %in[%c2, %c3] : memref<6x8xi32>, vector<16xi32>
  vector.store %rows, %out[%c14, %c0] : !out, vector<16xi32>

  %t = vector.transpose %v, [1, 0] : vector<4x4xi32> to vector<4x4xi32>
  %corner = vector.extract_strided_slice %t {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<4x4xi32> to vector<2x2xi32>
  %patched = vector.insert_strided_slice %corner, %w {offsets = [2, 1], strides = [1, 1]} : vector<2x2xi32> into vector<4x4xi32>
  %spread = vector.broadcast %row : vector<4xi32> to vector<4x4xi32>
  %sum = arith.addi %patched, %spread : vector<4x4xi32>
  vector.transfer_write %sum, %out[%c1, %c14] : vector<4x4xi32>, !out

  %p = vector.transfer_read %narrow[%c0, %c0], %pad8 {in_bounds = [true, true]} : memref<4x8xi8>, vector<4x8xi8>
  %q = arith.extui %p : vector<4x8xi8> to vector<4x8xi32>
  %r = arith.extsi %p : vector<4x8xi8> to vector<4x8xi32>
  %product = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      %q, %r, %v : vector<4x8xi32>, vector<4x8xi32> into vector<4x4xi32>
  vector.transfer_write %product, %out[%c1, %c0] : vector<4x4xi32>, !out
  %first = vector.extract %v[2] : vector<4xi32> from vector<4x4xi32>
  %outer = vector.outerproduct %row, %first, %t {kind = #vector.kind<maxsi>} : vector<4xi32>, vector<4xi32>
  vector.transfer_write %outer, %out[%c1, %c4] : vector<4x4xi32>, !out
  %woven = vector.interleave %row, %first : vector<4xi32> -> vector<8xi32>
  %mixed = vector.shuffle %woven, %row [9, 0, 7, 3, 11, 2, 2, 8] : vector<8xi32>, vector<4xi32>
  vector.store %mixed, %out[%c5, %c0] : !out, vector<8xi32>
  %even, %odd = vector.deinterleave %mixed : vector<8xi32> -> vector<4xi32>
  %halves = vector.bitcast %odd : vector<4xi32> to vector<8xi16>
  %wide = arith.extsi %halves : vector<8xi16> to vector<8xi32>
  vector.store %wide, %out[%c5, %c8] : !out, vector<8xi32>

  scf.for %i = %c0 to %c4 step %c1 {
    %at = arith.addi %i, %c6 : index
    %mask = vector.create_mask %i : vector<4xi1>
    %some = vector.maskedload %in[%i, %c4], %mask, %row : memref<6x8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    %lane = vector.extract %even[%i] : i32 from vector<4xi32>
    %put = vector.insert %lane, %some[%i] : i32 into vector<4xi32>
    vector.store %put, %out[%at, %c0] : !out, vector<4xi32>
    vector.maskedstore %out[%at, %c4], %mask, %first : !out, vector<4xi1>, vector<4xi32>
    %steps = vector.step : vector<4xindex>
    %squares = arith.muli %steps, %steps : vector<4xindex>
    %found = vector.gather %in[%i, %c1][%squares], %mask, %row : memref<6x8xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.store %found, %out[%at, %c8] : !out, vector<4xi32>
    %least = vector.mask %mask { vector.reduction <minui>, %first : vector<4xi32> into i32 } : vector<4xi1> -> i32
    memref.store %least, %out[%at, %c12] : !out
    %zero = arith.constant dense<0> : vector<4xi32>
    %positive = arith.cmpi sgt, %put, %zero : vector<4xi32>
    %below = arith.addi %i, %c10 : index
    vector.compressstore %out[%below, %c0], %positive, %put : !out, vector<4xi1>, vector<4xi32>
  }

  %f = vector.transfer_read %real[%c0, %c0], %padf {in_bounds = [true, true]} : memref<4x4xf32>, vector<4x4xf32>
  %g = vector.fma %f, %f, %f : vector<4x4xf32>
  %h = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      %f, %g, %f : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  vector.transfer_write %h, %real[%c0, %c0] : vector<4x4xf32>, memref<4x4xf32>
  return
}
