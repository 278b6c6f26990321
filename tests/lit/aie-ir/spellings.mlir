// RUN: tilegauge-opt %s --split-input-file --tilegauge-normalize-aie > %t.mlir
// RUN: FileCheck %s < %t.mlir
// What is printed reads back the same, also by way of the generic form.
// RUN: tilegauge-opt %t.mlir --split-input-file --mlir-print-op-generic | tilegauge-opt --split-input-file | diff - %t.mlir

// CHECK-LABEL: aie.device(npu1_2col) @oldest
aie.device(npu1_2col) @oldest {
  %mem = aie.tile(1, 1)
  %core = aie.tile(1, 2)
  // CHECK: %[[SHIM:.*]] = aie.tile(1, 0)
  // CHECK-NEXT: aie.shim_dma_allocation @in(%[[SHIM]], MM2S, 1)
  memref.global "public" @in : memref<8xi32>
  aie.shim_dma_allocation @in(MM2S, 1, 1)
  %shim = aie.tile(1, 0)
  // CHECK: aie.flow(%[[SHIM]], DMA : 1, %tile_1_1, TileControl : 0)
  aie.flow(%shim, "DMA" : 1, %mem, "Ctrl" : 0)
  // CHECK: aie.objectfifo @a(%tile_1_1 dimensionsToStream [<size = 2, stride = 4>], {%tile_1_2 dimensionsFromStream [<size = 4, stride = 2>]}, [1, 2])
  aie.objectfifo @a(%mem toStream [<2, 4>], {%core fromStream [<stride = 2, size = 4>]}, [1, 2]) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @b(%shim, {%mem}, 2) : !aie.objectfifo<memref<8xi32>>
  // CHECK: aie.objectfifo.link [@b] -> [@a]([] [])
  aie.objectfifo.link [@b] -> [@a] ()
  // CHECK: %[[BUFFER:.*]] = aie.buffer
  // CHECK-NEXT: %[[LOCK:.*]] = aie.lock
  // CHECK-NEXT: aie.mem
  aie.mem(%core) {
    %buffer = aie.buffer(%core) : memref<8xi32>
    %lock = aie.lock(%core)
    aie.dma_start("MM2S", 0, ^bd, ^end)
  ^bd:
    // CHECK: aie.use_lock(%[[LOCK]], AcquireGreaterEqual, 1)
    // CHECK-NEXT: aie.dma_bd(%[[BUFFER]] : memref<8xi32>, 2, 4) {packet = #aie.packet_info<pkt_type = 3, pkt_id = 9>}
    aie.use_lock(%lock, "AcquireGreaterEqual")
    aie.dma_bd_packet(3, 9)
    aie.dma_bd(%buffer : memref<8xi32>, 2, 4)
    aie.next_bd ^end
  ^end:
    aie.end
  }
  // CHECK: aie.runtime_sequence @go(%arg0: memref<8xi32>) {
  // CHECK-NEXT: aiex.npu.dma_memcpy_nd(%arg0[0, 0, 0, 0][1, 1, 2, 4][0, 0, 4, 1]) {id = 0 : i64, metadata = @in}
  // CHECK-NEXT: }
  func.func @go(%x: memref<8xi32>) {
    aiex.npu.dma_memcpy_nd(0, 0, %x[0, 0, 0, 0][1, 1, 2, 4][0, 0, 4]) {id = 0 : i64, metadata = @in} : memref<8xi32>
    return
  }
}

// -----

// CHECK-LABEL: aie.device(npu2) @literals
aie.device(npu2) @literals {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  // CHECK: {sym_name = "table"} : memref<4xi32> = dense<[1, 2, 3, 4]>
  %table = aie.buffer(%mem) {sym_name = "table"} : memref<4xi32> = dense<[1, 2, 3, 4]>
  %lock = aie.lock(%mem, 3) {init = 1 : i32}
  // CHECK: {repeat_count = 2 : i32} : !aie.objectfifo<memref<2xi8>> = [dense<[1, 2]> : memref<2xi8>]
  aie.objectfifo @f(%mem, {%core}, 1 : i32) {repeat_count = 2 : i32} : !aie.objectfifo<memref<2xi8>> = [dense<[1, 2]> : memref<2xi8>]
  aie.objectfifo.allocate @f(%mem)
  // CHECK: aie.shim_dma_allocation @in(%tile_0_0, MM2S, 0, <pkt_type = 0, pkt_id = 2>)
  aie.shim_dma_allocation @in(%shim, MM2S, 0, <pkt_id = 2>)
  aie.core(%core) {
    // CHECK: %[[HELD:.*]]:2 = aie.objectfifo.acquire @f(Consume, 2) : memref<2xi8>, memref<2xi8>
    // CHECK-NEXT: memref.copy %[[HELD]]#1, %[[HELD]]#0
    %held = aie.objectfifo.acquire @f(Consume, 2) : !aie.objectfifosubview<memref<2xi8>>
    %new = aie.objectfifo.subview.access %held[1] : !aie.objectfifosubview<memref<2xi8>> -> memref<2xi8>
    %old = aie.objectfifo.subview.access %held[0] : !aie.objectfifosubview<memref<2xi8>> -> memref<2xi8>
    memref.copy %new, %old : memref<2xi8> to memref<2xi8>
    aie.objectfifo.release @f(Consume, 1)
    aie.end
  } {stack_size = 2048 : i32}
  aie.memtile_dma(%mem) {
    %0 = aie.dma(MM2S, 1) {loop = false} [{
      // CHECK: aie.dma_bd(%0 : memref<4xi32>, 0, 7, [<size = 4, stride = 1>], [<const_pad_before = 1, const_pad_after = 2>])
      aie.dma_bd(%table : memref<4xi32>, 0, 7, [<size = 4, stride = 1>], [<const_pad_before = 1, const_pad_after = 2>])
    }]
    aie.end
  }
  // CHECK: aie.bd_chain @once(%arg0: memref<8xi32>) {
  aie.bd_chain @once(%b: memref<8xi32>) {
    aie.dma_bd(%b : memref<8xi32>)
    aie.end
  }
  // CHECK: aie.runtime_sequence(%arg0: memref<8xi32>) {
  aiex.runtime_sequence(%x: memref<8xi32>) {
    // CHECK-NEXT: aiex.npu.rtp_write(@table, 1, -5)
    // CHECK-NEXT: aiex.set_lock(%1, 4)
    // CHECK-NEXT: aiex.npu.write32 {address = 8 : ui32, value = 4294967295 : ui32}
    // CHECK-NEXT: aiex.npu.push_queue(0, 0, S2MM : 1) {bd_id = 2 : i32, issue_token = true, repeat_count = 3 : i32}
    // CHECK-NEXT: aiex.npu.address_patch {addr = 118788 : ui32, arg_idx = 0 : i32, arg_plus = 4 : i32}
    // CHECK-NEXT: aiex.dma_start_bd_chain @once(%arg0) : (memref<8xi32>) on (%tile_0_0, MM2S, 1)
    // CHECK-NEXT: aiex.dma_start_bd_chain_for @once(%arg0) : (memref<8xi32>) for @in
    aiex.npu.rtp_write(@table, 1, -5)
    aiex.set_lock(%lock, 4)
    aiex.npu.write32 {address = 8 : ui32, value = 0xFFFFFFFF : ui32}
    aiex.npu.push_queue(0, 0, S2MM : 1) {bd_id = 2 : i32, issue_token = true, repeat_count = 3 : i32}
    aiex.npu.address_patch {addr = 0x1D004 : ui32, arg_idx = 0 : i32, arg_plus = 4 : i32}
    %0 = aiex.dma_start_bd_chain @once(%x) : (memref<8xi32>) on (%shim, MM2S, 1)
    %1 = aiex.dma_start_bd_chain_for @once(%x) : (memref<8xi32>) for @in
  }
}

// -----

// CHECK-LABEL: aie.device(npu2) @values
aie.device(npu2) @values {
  // CHECK: aie.logical_tile<ShimNOCTile>(3, ?)
  %shim = aie.logical_tile<ShimNOCTile>(3, ?)
  %core = aie.logical_tile<CoreTile>(?, ?)
  %rtp = aie.buffer(%core) {sym_name = "rtp"} : memref<4xi32>
  %lock = aie.lock(%core)
  // CHECK: aie.trace @events(%1) buffer_size = 64 {
  // CHECK-NEXT: aie.trace.mode "Event-Time"
  // CHECK-NEXT: aie.trace.packet id=1 type=core
  // CHECK-NEXT: aie.trace.event<CoreEventAIE2::INSTR_VECTOR> label="a // b"
  // CHECK-NEXT: aie.trace.start event=<"TRUE">
  aie.trace @events(%core) buffer_size = 64 {
    aie.trace.mode "Event-Time"
    aie.trace.packet id = 1 type = core  // a comment
    aie.trace.event<CoreEventAIE2::INSTR_VECTOR> label = "a // b"
    aie.trace.start event=<"TRUE"> }
  aie.runtime_sequence @go(%x: memref<64xi32>, %a: i32, %b: i32, %n: i64) {
    // CHECK: aie.trace.host_config {buffer_size = 64 : i32}
    // CHECK-NEXT: aie.trace.start_config @events
    aie.trace.host_config {buffer_size = 64 : i32}
    aie.trace.start_config @events
    // CHECK-NEXT: aiex.dma_configure_task(%0, MM2S, 0) repeat %arg1 : i32 {
    // CHECK-NEXT: aie.use_lock(%3, Release, %arg2)
    // CHECK-NEXT: aie.dma_bd(%arg0 : memref<64xi32> offset = %arg1 len = %arg2 sizes = [%arg3, 4] strides = [8, %arg3]) bd_id_val %arg1 : i32
    %task = aiex.dma_configure_task(%shim, MM2S, 0) repeat %a : i32 {
      aie.use_lock(%lock, Release, %b)
      aie.dma_bd(%x : memref<64xi32> offset = %a len = %b sizes = [%n, 4] strides = [8, %n]) bd_id_val %a : i32
      aie.end
    }
    // CHECK: aiex.npu.rtp_write(@rtp, 1, %arg1) : i32
    // CHECK-NEXT: aiex.npu.maskwrite32(%arg1, %arg2, %arg1) {column = 0 : i32, row = 2 : i32} : i32, i32, i32
    // CHECK-NEXT: aiex.npu.push_queue(0, 0, MM2S : 0) bd_id %arg1 repeat %arg2 : i32, i32
    // CHECK-NEXT: aiex.npu.address_patch(%arg3 : i64) addr %arg1 : i32 buffer %arg0 : memref<64xi32> {addr = 0 : ui32}
    aiex.npu.rtp_write(@rtp, 1, %a) : i32
    aiex.npu.maskwrite32(%a, %b, %a) {column = 0 : i32, row = 2 : i32} : i32, i32, i32
    aiex.npu.push_queue(0, 0, MM2S : 0) bd_id %a repeat %b : i32, i32
    aiex.npu.address_patch(%n : i64) addr %a : i32 buffer %x : memref<64xi32> {addr = 0 : ui32}
  }
}

// -----

// CHECK-LABEL: aie.device(npu4) @routed
aie.device(npu4) @routed {
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  // CHECK: aie.connect<South : 3, North : 0>
  // CHECK: aie.masterset(DMA : 1, %1)
  // CHECK: aie.packet_rules(West : 2) {
  // CHECK-NEXT: aie.rule(31, 4, %1)
  %box = aie.switchbox(%core) {
    aie.connect<SOUTH : 3, NORTH : 0>
    %select = aie.amsel<1>(2)
    %port = aie.masterset(DMA : 1, %select)
    aie.packet_rules(WEST : 2) { aie.rule(0x1F, 4, %select) }
  }
  // CHECK: aie.wire(%tile_0_2 : Core, %0 : Core)
  // CHECK-NEXT: aie.configure_cascade(%tile_0_2, West, South)
  aie.wire(%core : CORE, %box : CORE)
  aie.configure_cascade(%core, West, South)
  // CHECK: aie.packet_source<%tile_0_2, Trace : 0>
  // CHECK: } {keep_pkt_header = true}
  aie.packet_flow(0x1) {
    aie.packet_source<%core, TRACE : 0>
    aie.packet_dest<%shim, DMA : 1>
  } {keep_pkt_header = true}
}

// -----

// mlir-aie's generic form, in which enumerators are numbers.
// CHECK-LABEL: aie.device(npu1_1col) @generic
// CHECK: aie.use_lock(%1, AcquireGreaterEqual, 3)
// CHECK-NEXT: aie.dma_bd(%0 : memref<8xi32>) {dimensions = #aie<bd_dim_layout_array[<size = 2, stride = 4>]>, len = 2 : i32, offset = 1 : i32}
// CHECK: aie.runtime_sequence @go(%arg0: memref<8xi32>) {
"aie.device"() <{device = 5 : i32, sym_name = "generic"}> ({
  %tile = "aie.tile"() <{col = 0 : i32, row = 2 : i32}> : () -> index
  %buffer = "aie.buffer"(%tile) : (index) -> memref<8xi32>
  %lock = "aie.lock"(%tile) <{lockID = 0 : i32}> : (index) -> index
  %mem = "aie.mem"(%tile) ({
    %0 = "aie.dma_start"()[^bd, ^end] <{channel_dir = 1 : i32, channel_index = 0 : i32, repeat_count = 0 : i32}> : () -> i1
  ^bd:
    "aie.use_lock"(%lock) <{acq_en = true, action = 2 : i32, value = 3 : i32}> : (index) -> ()
    "aie.dma_bd"(%buffer) <{dimensions = #aie<bd_dim_layout_array[<size = 2, stride = 4>]>, len = 2 : i32, offset = 1 : i32}> : (memref<8xi32>) -> ()
    "aie.next_bd"()[^end] : () -> ()
  ^end:
    "aie.end"() : () -> ()
  }) : (index) -> index
  "aie.runtime_sequence"() <{sym_name = "go"}> ({
  ^entry(%x: memref<8xi32>):
    "aiex.npu.preempt"() <{level = 1 : ui8}> : () -> ()
  }) : () -> ()
  "aie.end"() : () -> ()
}) : () -> ()
