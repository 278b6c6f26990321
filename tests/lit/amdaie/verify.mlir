// RUN: tilegauge-opt --split-input-file --verify-diagnostics %s

func.func @ranks(%c: index) {
  // expected-error @+1 {{source strides should have same number of dimensions as source offsets: 1 for 2}}
  amdaie.npu.dma_cpy_nd %c([] [] [], [0, 0] [2, 4] [1])
  return
}

// -----

func.func @negative(%c: index, %fifo: !amdaie.logicalobjectfifo<memref<8xi32>>) {
  // expected-error @+1 {{expected strides to be non-negative, but got -4}}
  amdaie.npu.half_dma_cpy_nd %c(%fifo [0] [2] [-4]) : !amdaie.logicalobjectfifo<memref<8xi32>>
  return
}

// -----

func.func @header_on_a_circuit(%from: index, %to: index) {
  // expected-error @+1 {{packet ID can only be set for packet flows}}
  %flow = amdaie.flow({%from} -> {%to}) {is_packet_flow = false, packet_id = 7 : ui8}
  return
}

// -----

func.func @short_packet() {
  // expected-error @+1 {{2 words where 3 are needed}}
  amdaie.npu.control_packet write {address = 64 : ui32, data = array<i32: 5, 6>, length = 3 : ui32, stream_id = 0 : ui32}
  return
}
