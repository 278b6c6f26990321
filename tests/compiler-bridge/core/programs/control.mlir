func.func @f(%in: memref<16xi32>, %out: memref<8x16xi32>) {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %zero = arith.constant 0 : i32
  scf.for %i = %c0 to %c16 step %c1 {
    %x = memref.load %in[%i] : memref<16xi32>

    // Values that change places on the back edge.
    %a, %b = scf.for %k = %c3 to %i step %c2 iter_args(%p = %x, %q = %one) -> (i32, i32) {
      %sum = arith.addi %p, %q : i32
      scf.yield %sum, %p : i32, i32
    }
    %swapped = arith.subi %a, %b : i32
    memref.store %swapped, %out[%c0, %i] : memref<8x16xi32>

    %rest, %steps = scf.while (%v = %x, %n = %zero) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi ugt, %v, %three : i32
      scf.condition(%more) %v, %n : i32, i32
    } do {
    ^bb0(%v: i32, %n: i32):
      %third = arith.divui %v, %three : i32
      %next = arith.addi %n, %one : i32
      scf.yield %third, %next : i32, i32
    }
    %mixed = arith.shli %steps, %rest : i32
    memref.store %mixed, %out[%c1, %i] : memref<8x16xi32>

    %negative = arith.cmpi slt, %x, %zero : i32
    %picked = scf.if %negative -> i32 {
      %y = arith.muli %x, %three : i32
      scf.yield %y : i32
    } else {
      scf.yield %steps : i32
    }
    scf.if %negative {
      memref.store %picked, %out[%c2, %i] : memref<8x16xi32>
    } else {
      memref.store %picked, %out[%c3, %i] : memref<8x16xi32>
    }

    %key = arith.remui %i, %c3 : index
    %case = scf.index_switch %key -> i32
    case 0 { scf.yield %x : i32 }
    case 2 { scf.yield %a : i32 }
    default { scf.yield %three : i32 }
    %called = func.call @count(%case, %steps) : (i32, i32) -> i32
    memref.store %called, %out[%c4, %i] : memref<8x16xi32>
  }

  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c8) step (%c1, %c3) init (%zero) -> i32 {
    %k = arith.addi %i, %j : index
    %x = memref.load %in[%k] : memref<16xi32>
    scf.reduce(%x : i32) {
    ^bb0(%l: i32, %r: i32):
      %s = arith.addi %l, %r : i32
      scf.reduce.return %s : i32
    }
  }
  scf.forall (%i, %j) in (2, 4) {
    %k = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
    memref.store %total, %out[%c5, %k] : memref<8x16xi32>
  }

  affine.for %i = 0 to 16 {
    %x = affine.load %in[(%i * 5 - 7) mod 16] : memref<16xi32>
    affine.if affine_set<(i) : (i - 3 >= 0, 12 - i >= 0)>(%i) {
      affine.store %x, %out[6, %i] : memref<8x16xi32>
    }
    %r, %c = affine.delinearize_index %i into (4, 4) : index, index
    %t = affine.linearize_index [%c, %r] by (4, 4) : index
    %m = affine.min affine_map<(t) -> (t, 14)>(%t)
    memref.store %x, %out[%c7, %m] : memref<8x16xi32>
  }
  return
}

func.func private @count(%x: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%x, %n : i32, i32)
^done(%r: i32):
  return %r : i32
^body:
  %less = arith.subi %k, %one : i32
  %more = arith.addi %v, %k : i32
  cf.switch %k : i32, [default: ^head(%more, %less : i32, i32), 5: ^head(%k, %less : i32, i32)]
^head(%v: i32, %k: i32):
  %end = arith.cmpi slt, %k, %one : i32
  cf.cond_br %end, ^done(%v : i32), ^body
}
