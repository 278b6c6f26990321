memref.global "private" constant @table : memref<4xi16> = dense<[3, -1, 400, 7]>

func.func @f(%a: memref<4x6xi16>, %b: memref<4x6xi16>, %bytes: memref<64xi8>, %out: memref<6x4xi16>) {
  // Two buffers take turns, in a loop that is not unrolled.
  %turns = arith.addi %c1, %c2 : index
  scf.for %i = %c0 to %turns step %c1 iter_args(%from = %a, %to = %b) -> (memref<4x6xi16>, memref<4x6xi16>) {
    %row = memref.subview %from[%i, 0] [1, 3] [1, 2] : memref<4x6xi16> to memref<3xi16, strided<[2], offset: ?>>
    %column = memref.subview %to[1, %i] [3, 1] [1, 1] : memref<4x6xi16> to memref<3xi16, strided<[6], offset: ?>>
    memref.copy %row, %column : memref<3xi16, strided<[2], offset: ?>> to memref<3xi16, strided<[6], offset: ?>>
    scf.yield %to, %from : memref<4x6xi16>, memref<4x6xi16>
  }

  %turned = memref.transpose %a (i, j) -> (j, i) : memref<4x6xi16> to memref<6x4xi16, strided<[1, 6]>>
  memref.copy %turned, %out : memref<6x4xi16, strided<[1, 6]>> to memref<6x4xi16>

  %table = memref.get_global @table : memref<4xi16>
  %scratch = memref.alloca() : memref<4xi16>
  memref.copy %table, %scratch : memref<4xi16> to memref<4xi16>
  %words = memref.view %bytes[%c8][%c5] : memref<64xi8> to memref<?x4xi16>
  scf.for %i = %c0 to %c4 step %c1 {
    %odd = arith.index_cast %i : index to i1
    %either = arith.select %odd, %a, %b : memref<4x6xi16>
    %flat = memref.collapse_shape %either [[0, 1]] : memref<4x6xi16> into memref<24xi16>
    %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 4, 3] : memref<24xi16> into memref<2x4x3xi16>
    %x = memref.load %cube[%c1, %i, %c2] : memref<2x4x3xi16>
    %y = memref.load %scratch[%i] : memref<4xi16>
    %z = arith.muli %x, %y : i16
    %rows = memref.dim %words, %c0 : memref<?x4xi16>
    %last = arith.subi %rows, %c1 : index
    memref.store %z, %words[%last, %i] : memref<?x4xi16>

    // An offset counts from the buffer, and not from the view.
    %part = memref.subview %b[%i, 1] [1, 4] [1, 1] : memref<4x6xi16> to memref<1x4xi16, strided<[6, 1], offset: ?>>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
        : memref<1x4xi16, strided<[6, 1], offset: ?>> -> memref<i16>, index, index, index, index, index
    %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1], strides: [1]
        : memref<i16> to memref<?xi16, strided<[1], offset: ?>>
    %old = memref.atomic_rmw addi %z, %again[%c3] : (i16, memref<?xi16, strided<[1], offset: ?>>) -> i16
    memref.store %old, %words[%c0, %i] : memref<?x4xi16>
  }
  return
}
