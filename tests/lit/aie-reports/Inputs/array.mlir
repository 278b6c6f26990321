// All but the runtime sequence and the last brace. The core copies objects of 16 words.
!object = memref<16xi32>
!host = memref<2048xi32>
aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %tile = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%tile}, 2 : i32) : !aie.objectfifo<!object>
  aie.objectfifo @out(%tile, {%shim}, 2 : i32) : !aie.objectfifo<!object>
  aie.core(%tile) {
    cf.br ^again
  ^again:
    %from = aie.objectfifo.acquire @in(Consume, 1) : !object
    %to = aie.objectfifo.acquire @out(Produce, 1) : !object
    memref.copy %from, %to : !object to !object
    aie.objectfifo.release @in(Consume, 1)
    aie.objectfifo.release @out(Produce, 1)
    cf.br ^again
  }
