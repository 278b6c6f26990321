// RUN: tilegauge check %s --split-input-file --verify-diagnostics

aie.device(npu1) {
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @a(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @b(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  // expected-error @+1 {{@c needs an S2MM channel of core tile (0, 2), which has 2, taken by @a, @b [aie.resource]}}
  aie.objectfifo @c(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
}

// -----

aie.device(npu1) {
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @a(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.core(%core) {
    affine.for %i = 0 to 4 {
      %object = aie.objectfifo.acquire @a(Consume, 1) : memref<8xi32>
      // expected-error @+1 {{this releases 2 objects of @a, and the core holds at most 1 [aie.resource]}}
      aie.objectfifo.release @a(Consume, 2)
    }
    aie.end
  }
}

// -----

// Each trip but the first releases what the one before it acquired.
aie.device(npu1) {
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @a(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.core(%core) {
    %zero = arith.constant 0 : index
    affine.for %i = 0 to 4 {
      %later = arith.cmpi ne, %i, %zero : index
      scf.if %later {
        aie.objectfifo.release @a(Consume, 1)
      }
      %object = aie.objectfifo.acquire @a(Consume, 1) : memref<8xi32>
    }
    aie.end
  }
}

// -----

aie.device(npu1) {
  %south = aie.tile(0, 2)
  %north = aie.tile(0, 3)
  aie.objectfifo @a(%south, {%north}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.core(%north) {
    // expected-error @+1 {{wait for ever to hold 3 objects of @a, which has 2 there [deadlock]}}
    %objects = aie.objectfifo.acquire @a(Consume, 3) : !aie.objectfifosubview<memref<8xi32>>
    aie.end
  }
}

// -----

aie.device(npu1) {
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @a(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.core(%core) {
    // expected-error @+1 {{cannot produce @a: that end is on another tile [invalid-ir]}}
    %object = aie.objectfifo.acquire @a(Produce, 1) : memref<8xi32>
    aie.end
  }
}

// -----

aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @all(%shim, {%mem}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
  aie.objectfifo @a(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @b(%mem, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  // expected-error-re @+1 {{@a would have elements 0 to 32 of an object of 16; {{.*}} [out-of-bounds]}}
  aie.objectfifo.link [@all] -> [@a, @b] ([] [0, 32])
}

// -----

aie.device(npu1) {
  %core = aie.tile(0, 2)
  %data = aie.buffer(%core) : memref<8xi32>
  %lock = aie.lock(%core)
  aie.mem(%core) {
    aie.dma(MM2S, 0) [{
      aie.use_lock(%lock, AcquireGreaterEqual, 1)
      // expected-error @+1 {{this is the second acquire of its block, and a descriptor has one [invalid-ir]}}
      aie.use_lock(%lock, AcquireGreaterEqual, 1)
      aie.dma_bd(%data : memref<8xi32>)
    }]
    aie.end
  }
}

// -----

aie.device(npu1) {
  %core = aie.tile(0, 2)
  aie.switchbox(%core) {
    aie.connect<South : 0, DMA : 0>
  }
  aie.switchbox(%core) {
    // expected-error @+1 {{the output DMA 0 of tile (0, 2) is connected twice, and may be once [aie.resource]}}
    aie.connect<North : 0, DMA : 0>
  }
}

// -----

aie.device(npu1) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %core = aie.tile(0, 2)
  aie.objectfifo @a(%core, {%mem}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @b(%core, {%mem}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @all(%mem dimensionsToStream [<size = 8, stride = 1>, <size = 2, stride = 8>], {%shim}, 2 : i32)
      : !aie.objectfifo<memref<16xi32>>
  // expected-error-re @+1 {{{{.*}} they reach element 15, and that of @a has 8 [out-of-bounds]}}
  aie.objectfifo.link [@a, @b] -> [@all] ([0, 8] [])
}

// -----

aie.device(npu1) {
  %core = aie.tile(0, 2)
  // expected-error @+1 {{the binary 'core.elf', and only IR can be run [no verdict]}}
  aie.core(%core) { aie.end } {elf_file = "core.elf"}
}
