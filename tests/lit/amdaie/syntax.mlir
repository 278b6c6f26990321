// RUN: tilegauge-opt %s | tilegauge-opt --mlir-print-op-generic | tilegauge-opt | FileCheck %s
// RUN: tilegauge-opt %s --emit-bytecode | tilegauge-opt | FileCheck %s

!host = !amdaie.logicalobjectfifo<memref<256xi32>>
!l2 = !amdaie.logicalobjectfifo<memref<64xi32, 1>, 2>

// CHECK: hal.executable.variant public @pdi target(<"amd-aie", "amdaie-pdi-fb", {target_device = "npu4"}>)
hal.executable private @dispatch {
  hal.executable.variant public @pdi target(<"amd-aie", "amdaie-pdi-fb", {target_device = "npu4"}>) {
    // CHECK: hal.executable.export public @f ordinal(0) layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) count(%{{.+}}: !hal.device)
    hal.executable.export public @f ordinal(0) layout(<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer, Indirect>], flags = Indirect>) attributes {workgroup_size = [1 : index]} {
    ^bb0(%device: !hal.device):
      %one = arith.constant 1 : index
      hal.return %one, %one, %one : index, index, index
    }
    builtin.module {
      // CHECK: translation_info = #iree_codegen.translation_info<pipeline = Custom>
      func.func @f(%row: index) attributes {translation_info = #iree_codegen.translation_info<pipeline = Custom>} {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        // CHECK: binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<256xi32>
        %x = hal.interface.binding.subspan layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>)
               binding(0) alignment(64) offset(%c0) flags("ReadOnly|Indirect") : memref<256xi32>
        amdaie.workgroup {
          // CHECK: %tile_0_0 = amdaie.tile(%c0, %c0)
          %shim = amdaie.tile(%c0, %c0)
          %memory = amdaie.tile(%c0, %c1)
          // CHECK: %tile_0_r = amdaie.tile(%c0, %arg0)
          %core = amdaie.tile(%c0, %row)
          %ping = amdaie.buffer(%memory) {address = 256 : i32} : memref<64xi32, 1>
          %pong = amdaie.buffer(%memory) : memref<64xi32, 1>
          // CHECK: amdaie.lock(%tile_0_1(4), 2)
          %free = amdaie.lock(%memory(4), 2)
          %full = amdaie.lock(%memory(5))
          %l2 = amdaie.logicalobjectfifo.from_buffers({%ping, %pong}, {%free}, {%full}) : memref<64xi32, 1>, memref<64xi32, 1> -> !l2
          %end = amdaie.logicalobjectfifo.placeholder{%shim} : !host
          %out = amdaie.channel(%shim, 1, port_type = DMA, direction = MM2S)
          %in = amdaie.channel(%memory, 0, port_type = DMA, direction = S2MM)
          %flow = amdaie.flow({%out} -> {%in}) {is_packet_flow = true, packet_id = 3 : ui8}
          // CHECK: %[[C:.+]] = amdaie.connection(%{{.+}} {%{{.+}}}, %{{.+}} {%{{.+}}}, flow = %{{.+}}) {connection_type = #amdaie<connection_type Packet>}
          %c = amdaie.connection(%l2 {%in}, %end {%out}, flow = %flow) {connection_type = #amdaie<connection_type Packet>} : (!l2, !host)
          // CHECK: amdaie.core(%tile_0_r, in : [%[[C]]], out : [])
          // CHECK: amdaie.use_lock(%{{.+}}, AcquireGreaterOrEqual(1))
          %program = amdaie.core(%core, in : [%c], out : []) {
            amdaie.use_lock(%full, AcquireGreaterOrEqual(1))
            amdaie.end
          }
          amdaie.controlcode {
            %whole = amdaie.logicalobjectfifo.from_memref %x, {%shim} : memref<256xi32> -> !host
            %bd = amdaie.bd_id(%shim, %c1)
            // CHECK: amdaie.npu.circular_dma_cpy_nd %[[C]]([0] [64] [1], [] [] [])
            amdaie.npu.circular_dma_cpy_nd %c([0] [64] [1], [] [] [])
            // CHECK: amdaie.npu.dma_cpy_nd async_source %[[C]]([] [] [], %lof_0_0[%arg0, 0] [2, 32] [64, 1] bd_id = %{{.+}}) : source_type = !amdaie
            %token = amdaie.npu.dma_cpy_nd async_source %c([] [] [], %whole[%row, 0] [2, 32] [64, 1] bd_id = %bd) : source_type = !host
            // CHECK: amdaie.npu.half_dma_cpy_nd async %[[C]](%lof_0_0 [0] [64] [1] bd_id = %{{.+}} channel = %{{.+}})
            %half = amdaie.npu.half_dma_cpy_nd async %c(%whole [0] [64] [1] bd_id = %bd channel = %out) : !host
            // CHECK: amdaie.npu.dma_wait(%{{.+}}, %{{.+}} : !amdaie.async_source_token, !amdaie.async_token)
            amdaie.npu.dma_wait(%token, %half : !amdaie.async_source_token, !amdaie.async_token)
            amdaie.end
          }
        }
        return
      }
    }
  }
}
