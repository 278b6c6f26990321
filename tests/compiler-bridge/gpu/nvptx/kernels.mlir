!shared = memref<64xf32, #gpu.address_space<workgroup>>
!private = memref<4xi32, #gpu.address_space<private>>
gpu.module @kernels {
  func.func private @square(%x: f32) -> f32 {
    %r = arith.mulf %x, %x : f32
    return %r : f32
  }
  gpu.func @scale(%x: memref<?xf32>, %factor: f32, %n: index, %y: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %v = memref.load %x[%i] : memref<?xf32>
      %s = func.call @square(%v) : (f32) -> f32
      %r = arith.mulf %s, %factor : f32
      memref.store %r, %y[%i] : memref<?xf32>
    }
    gpu.return
  }
  gpu.func @"mirror.block"(%x: memref<?xf32>) workgroup(%room: !shared) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %v = affine.load %x[symbol(%t)] : memref<?xf32>
    affine.store %v, %room[63 - symbol(%t)] : !shared
    gpu.barrier
    %w = memref.load %room[%t] : !shared
    memref.store %w, %x[%t] : memref<?xf32>
    gpu.return
  }
  gpu.func @row_sums(%x: memref<?x?xi32>, %y: memref<?xi32>) kernel {
    %row = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %columns = memref.dim %x, %c1 : memref<?x?xi32>
    %line = memref.subview %x[%row, 0] [1, %columns] [1, 1] : memref<?x?xi32> to memref<?xi32, strided<[1], offset: ?>>
    %sum = scf.for %j = %c0 to %columns step %c1 iter_args(%so_far = %zero) -> i32 {
      %v = memref.load %line[%j] : memref<?xi32, strided<[1], offset: ?>>
      %next = arith.addi %so_far, %v : i32
      scf.yield %next : i32
    }
    memref.store %sum, %y[%row] : memref<?xi32>
    gpu.return
  }
  gpu.func @vectors(%x: memref<?xf32>, %y: memref<?xf32>) kernel {
    %t = gpu.thread_id x
    %at = affine.apply affine_map<(t) -> (4 * t)>(%t)
    %pad = arith.constant 0.0 : f32
    %v = vector.transfer_read %x[%at], %pad : memref<?xf32>, vector<4xf32>
    %two = arith.constant dense<2> : vector<4xi32>
    %squares = math.fpowi %v, %two : vector<4xf32>, vector<4xi32>
    %roots = math.sqrt %squares : vector<4xf32>
    %sum = vector.reduction <add>, %roots : vector<4xf32> into f32
    memref.store %sum, %y[%t] : memref<?xf32>
    gpu.return
  }
  gpu.func @speak(%x: memref<?xi32>) kernel {
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<?xi32>
    gpu.printf "x is %d\n", %v : i32
    %zero = arith.constant 0 : i32
    %fine = arith.cmpi sge, %v, %zero : i32
    cf.assert %fine, "x is negative"
    gpu.return
  }
  gpu.func @through_private(%store_at: index, %load_at: index, %y: memref<?xi32>) private(%mine: !private, %other: !private) kernel {
    %c0 = arith.constant 0 : index
    %seven = arith.constant 7 : i32
    memref.store %seven, %other[%c0] : !private
    memref.store %seven, %mine[%c0] : !private
    memref.store %seven, %mine[%store_at] : !private
    %v = memref.load %mine[%load_at] : !private
    memref.store %v, %y[%c0] : memref<?xi32>
    gpu.return
  }
}
