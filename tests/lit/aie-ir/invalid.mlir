// RUN: tilegauge-opt %s --split-input-file --verify-diagnostics

aie.device(npu1) {
  %0 = arith.constant 0 : index
  // expected-error @+1 {{needs the result of an aie.tile or an aie.logical_tile}}
  %1 = aie.lock(%0)
}

// -----

aie.device(npu1) {
  // expected-error @+1 {{has a row of -2, which numbers nothing}}
  %0 = aie.tile(0, -2)
}

// -----

// expected-error @+1 {{names no known device}}
"aie.device"() <{device = 99 : i32}> ({ "aie.end"() : () -> () }) : () -> ()

// -----

aie.device(npu1) {
  %tile = aie.tile(0, 2)
  // expected-error @+1 {{expected one of Core, DMA}}
  aie.flow(%tile, Up : 0, %tile, DMA : 0)
}

// -----

aie.device(npu1) {
  %tile = aie.tile(0, 2)
  %buffer = aie.buffer(%tile) : memref<8xi32>
  aie.core(%tile) {
    // expected-error @+1 {{belongs in a DMA's program, a task or an aie.bd_chain}}
    aie.dma_bd(%buffer : memref<8xi32>)
    aie.end
  }
}

// -----

aie.device(npu1) {
  // expected-error @+1 {{belongs in a runtime sequence}}
  aiex.npu.dma_wait {symbol = @out}
}

// -----

aie.device(npu1) {
  aie.bd_chain @chain(%buffer: memref<8xi32>) {
    // expected-error @+1 {{has 2 sizes and 1 strides}}
    aie.dma_bd(%buffer : memref<8xi32> sizes = [2, 4] strides = [1])
    aie.end
  }
}

// -----

aie.device(npu1) {
  aie.bd_chain @chain(%buffer: memref<8xi32>) {
    // expected-error @+1 {{attribute 'bd_id' failed to satisfy constraint}}
    aie.dma_bd(%buffer : memref<8xi32>) {bd_id = "first"}
    aie.end
  }
}

// -----

aie.device(npu1) {
  aie.bd_chain @chain(%buffer: memref<8xi32>, %length: i32) {
    // expected-error @+1 {{has operands that operandSegmentSizes does not account for}}
    "aie.dma_bd"(%buffer, %length) : (memref<8xi32>, i32) -> ()
    aie.end
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  // expected-error @+1 {{has 3 depths where it needs one, or one for each of its 2 ends}}
  aie.objectfifo @f(%a, {%a}, [1, 2, 3]) : !aie.objectfifo<memref<8xi32>>
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  // expected-error @+1 {{has a repeat_count of 0; it counts every send, so 1 is once}}
  aie.objectfifo @f(%a, {%a}, 1) {repeat_count = 0 : i32} : !aie.objectfifo<memref<8xi32>>
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.objectfifo @f(%a, {%a}, 1) : !aie.objectfifo<memref<8xi32>>
  // expected-error @+1 {{names @g, which is no aie.objectfifo of this device}}
  aie.objectfifo.link [@f] -> [@g] ([] [])
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.objectfifo @f(%a, {%a}, 1) : !aie.objectfifo<memref<8xi32>>
  aie.core(%a) {
    // expected-error @+1 {{but the objects of @f are 'memref<8xi32>'}}
    %0 = aie.objectfifo.acquire @f(Produce, 1) : memref<4xi32>
    aie.end
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.objectfifo @f(%a, {%a}, 2) : !aie.objectfifo<memref<8xi32>>
  aie.core(%a) {
    %0 = aie.objectfifo.acquire @f(Produce, 1) : !aie.objectfifosubview<memref<8xi32>>
    // expected-error @+1 {{asks for object 1 of the 1 acquired}}
    %1 = aie.objectfifo.subview.access %0[1] : !aie.objectfifosubview<memref<8xi32>> -> memref<8xi32>
    aie.end
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.switchbox(%a) {
    aie.connect<South : 0, North : 1>
    aie.connect<South : 0, North : 2>
    // expected-error @+1 {{takes the output North : 1, which an earlier op of this switch has}}
    aie.connect<DMA : 0, North : 1>
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.switchbox(%a) {
    %0 = aie.amsel<0>(0)
    %1 = aie.amsel<1>(0)
    // expected-error @+1 {{can listen to one arbiter only}}
    %2 = aie.masterset(North : 0, %0, %1)
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  // expected-error @+1 {{has no aie.packet_dest}}
  aie.packet_flow(1) { aie.packet_source<%a, DMA : 0> }
}

// -----

aie.device(npu1) {
  aie.shim_dma_allocation @in(MM2S, 0, 0)
  // expected-error @+1 {{declares @in again}}
  aie.shim_dma_allocation @in(MM2S, 1, 0)
}

// -----

aie.device(npu1) {
  aie.runtime_sequence() {
    // expected-error @+1 {{requires attribute 'mask'}}
    aiex.npu.maskwrite32 {address = 0 : ui32, value = 0 : ui32}
  }
}

// -----

aie.device(npu1) {
  aie.runtime_sequence(%x: memref<8xi32>) {
    // expected-error @+1 {{expected 4 size values, got 2}}
    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 8][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<8xi32>
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  aie.core(%a) {
    %whole = aie.get_cascade() : vector<16xi32>
    // expected-error @+1 {{moves 'vector<8xi32>' where the cascade takes 512 bits}}
    %half = aie.get_cascade() : vector<8xi32>
    aie.end
  }
}

// -----

aie.device(npu1) {
  %a = aie.tile(0, 2)
  %buffer = aie.buffer(%a) : memref<8xi32>
  aie.mem(%a) {
    // expected-error @+1 {{cannot stand in a program of several blocks}}
    aie.dma(S2MM, 0) [{ aie.dma_bd(%buffer : memref<8xi32>) }]
    aie.next_bd ^end
  ^end:
    aie.end
  }
}
