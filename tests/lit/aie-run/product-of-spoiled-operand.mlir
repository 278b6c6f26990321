// An operand is all defined for two products. Just before the third, an unwritten value is copied into it.
// RUN: not tilegauge run %s 2>&1 | FileCheck %s

// CHECK: error: bytes 2048 to 2111 of {{.*}} are computed from memory that nothing wrote

!matrix = memref<16x16xf32>
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  %a = aie.buffer(%tile) {sym_name = "a"} : !matrix
  %b = aie.buffer(%tile) {sym_name = "b"} : !matrix
  %hole = aie.buffer(%tile) {sym_name = "hole"} : !matrix
  aie.objectfifo @out(%tile, {%shim}, 1 : i32) : !aie.objectfifo<!matrix>
  aie.core(%tile) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %one = arith.constant 1.0 : f32
    linalg.fill ins(%one : f32) outs(%a : !matrix)
    linalg.fill ins(%one : f32) outs(%b : !matrix)
    scf.for %i = %c0 to %c3 step %c1 {
      %view = aie.objectfifo.acquire @out(Produce, 1) : !aie.objectfifosubview<!matrix>
      %c = aie.objectfifo.subview.access %view[0] : !aie.objectfifosubview<!matrix> -> !matrix
      %is_last = arith.cmpi eq, %i, %c2 : index
      scf.if %is_last {
        %unwritten = memref.load %hole[%c0, %c0] : !matrix
        memref.store %unwritten, %a[%c0, %c0] : !matrix
      }
      linalg.fill ins(%one : f32) outs(%c : !matrix)
      linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }
  aie.runtime_sequence(%y: memref<768xf32>) {
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 768][0, 0, 0, 1]) {metadata = @out, id = 0 : i64} : memref<768xf32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
