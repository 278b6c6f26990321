#!/usr/bin/env python3
"""Times scalar loops on an AIE core and in IPU vertices against the same loops in C, not vectorised.

Blocks of data stream through the core, or lie on the tiles, and a loop is repeated on each. tilegauge is
timed from start to exit, and C in the loop alone. The two must give the same bytes.
"""

import ctypes
import pathlib
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator

from measure import Figure, cost_of, main, scratch, slowdown
from scalar_loops import BLOCK, LOOPS, Loop

TARGET = 60
TRIPS = 2**25
BLOCKS = 256
C_TYPES = {"i32": "int", "f32": "float", "bf16": "unsigned short"}


def repeats_of(loop: Loop) -> int:
    return TRIPS // BLOCKS // loop.trips


def body(loop: Loop) -> str:
    sizes = {f"c{size}": size for size in (0, 1, 2, 3, 30, 32)}
    sizes |= {"n": BLOCK, "inner": BLOCK - 2, "repeats": repeats_of(loop)}
    constants = "\n".join(f"%{name} = arith.constant {value} : index" for name, value in sizes.items())
    return f"""{constants}
      %zero = arith.constant {"0" if loop.element == "i32" else "0.0"} : {loop.element}
      scf.for %i = %c0 to %n step %c1 {{ memref.store %zero, %y[%i] : !block }}
      scf.for %repeat = %c0 to %repeats step %c1 {{ {loop.mlir} }}"""


def on_aie(loop: Loop) -> str:
    whole = f"memref<{BLOCKS * BLOCK}x{loop.element}>"
    pattern = f"[0, 0, 0, 0][1, 1, 1, {BLOCKS * BLOCK}][0, 0, 0, 1]"
    return f"""!block = memref<{BLOCK}x{loop.element}>
      aie.device(npu1_1col) {{
        %shim = aie.tile(0, 0)
        %tile = aie.tile(0, 2)
        aie.objectfifo @in(%shim, {{%tile}}, 2 : i32) : !aie.objectfifo<!block>
        aie.objectfifo @out(%tile, {{%shim}}, 2 : i32) : !aie.objectfifo<!block>
        aie.core(%tile) {{
          affine.for %step = 0 to 9223372036854775807 {{
            %full = aie.objectfifo.acquire @in(Consume, 1) : !aie.objectfifosubview<!block>
            %x = aie.objectfifo.subview.access %full[0] : !aie.objectfifosubview<!block> -> !block
            %free = aie.objectfifo.acquire @out(Produce, 1) : !aie.objectfifosubview<!block>
            %y = aie.objectfifo.subview.access %free[0] : !aie.objectfifosubview<!block> -> !block
            {body(loop)}
            aie.objectfifo.release @in(Consume, 1)
            aie.objectfifo.release @out(Produce, 1)
          }}
          aie.end
        }} {{tilegauge.rounding = "to_nearest_even"}}
        aie.runtime_sequence(%x: {whole}, %y: {whole}) {{
          aiex.npu.dma_memcpy_nd(%x{pattern}) {{metadata = @in, id = 0 : i64}} : {whole}
          aiex.npu.dma_memcpy_nd(%y{pattern}) {{metadata = @out, id = 1 : i64}} : {whole}
          aiex.npu.dma_wait {{symbol = @out}}
        }}
      }}"""


def on_ipu(loop: Loop) -> str:
    return f"""!block = memref<{BLOCK}x{loop.element}>
      !blocks = !tile.sharded<{BLOCK}x{loop.element}, [0:{BLOCKS}]>
      func.func private @loop(%x: !block, %y: !block) {{
        {body(loop)}
        return
      }}
      func.func @main(%x: !blocks) -> !blocks {{
        %y = tile.map @loop(%x) : (!blocks) -> !blocks
        return %y : !blocks
      }}"""


def in_c(loop: Loop) -> str:
    return f"""typedef {C_TYPES[loop.element]} T;
      typedef union {{ float value; unsigned bits; }} Word;
      static float widen(unsigned half) {{ return (Word){{.bits = half << 16}}.value; }}
      static unsigned narrow(float value) {{
        unsigned bits = (Word){{value}}.bits;
        return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
      }}
      __attribute__((noinline)) void loop(const T* restrict x, T* restrict y) {{ {loop.c} }}
      void run(const T* x, T* y) {{
        for (int block = 0; block < {BLOCKS}; ++block, x += {BLOCK}, y += {BLOCK}) {{
          for (int i = 0; i < {BLOCK}; ++i) y[i] = 0;
          for (int repeat = 0; repeat < {repeats_of(loop)}; ++repeat) loop(x, y);
        }}
      }}"""


def elements_of(path: pathlib.Path) -> bytes:
    """What follows the header of a .npy file."""
    return path.read_bytes().partition(b"\n")[2]


def native_seconds(folder: pathlib.Path) -> float:
    """Of the folder's loop.c on the data of its run."""
    compiler = shutil.which("clang-22") or "clang"
    flags = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-fwrapv"]
    subprocess.run([compiler, *flags, "-shared", "-fPIC", "loop.c", "-o", "loop.so"], cwd=folder, check=True)
    run = ctypes.CDLL(str(folder / "loop.so")).run
    x = elements_of(folder / "out/x.npy")
    y = ctypes.create_string_buffer(len(x))

    def once() -> float:
        start = time.process_time()
        run(x, y)
        return time.process_time() - start

    seconds = min(once() for _ in range(3))
    if y.raw != elements_of(folder / "out/y.npy"):
        sys.exit(f"tilegauge and C disagree on this loop:\n{(folder / 'loop.c').read_text()}")
    return seconds


def files_of(loop: Loop, family: str) -> dict[str, object]:
    random = {"x": {"init": "random"}}
    workload: dict[str, object] = (
        {"buffers": random | {"y": {}}, "calls": [{"args": ["x", "y"]}]}
        if family == "AIE"
        else {"machine": "gc200", "buffers": random, "calls": [{"args": ["x"], "results": ["y"]}]}
    )
    return {
        "program.mlir": on_aie(loop) if family == "AIE" else on_ipu(loop),
        "workload.json": workload | {"program": "program.mlir"},
        "loop.c": in_c(loop),
    }


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for family in ("AIE", "IPU"):
        for name, loop in LOOPS.items():
            with scratch(files_of(loop, family)) as folder:
                ours = cost_of([tool, "run", "workload.json", "--out", "out"], folder, runs=2).cpu
                yield slowdown(f"{family}: {name}", ours, native_seconds(folder), "C", TARGET)


if __name__ == "__main__":
    main(figures, __doc__)
