#!/usr/bin/env python3
"""Holds the model of an AIE array against the matrix products of Taka et al., arXiv 2512.13282.

Each design moves data as theirs does. Its kernel is given the cycles that they measured, so that only the
array is judged: DMA, streams, DRAM and the controller.
"""

import argparse
import dataclasses
import json
import pathlib
import subprocess
import tempfile

from aie_gemm import acquire, block

ROWS = 4
COLUMNS = {"npu1": 4, "npu2": 8}
STORE_BYTES = {"npu1": 32, "npu2": 64}
BYTES = {"i8": 1, "i16": 2, "bf16": 2, "i32": 4}
IN_FLIGHT = 4


def memref(size: int) -> str:
    return f"memref<{size}xi8>"


def fifo(name: str, source: str, targets: list[str], size: int, depth: int = 2) -> str:
    ends = f"{source}, {{{', '.join(targets)}}}"
    return f"aie.objectfifo @{name}({ends}, {depth} : i32) : !aie.objectfifo<{memref(size)}>"


@dataclasses.dataclass
class Point:
    machine: str
    source: str
    target: str
    # Both are m, k and n.
    tile: tuple[int, int, int]
    problem: tuple[int, int, int]
    # The part of k that a memory tile holds, and so the length of a run in DRAM.
    staged: int
    macs_per_cycle: float
    tops: float

    def tile_bytes(self) -> tuple[int, int, int]:
        m, k, n = self.tile
        return m * k * BYTES[self.source], k * n * BYTES[self.source], m * n * BYTES[self.target]

    def fifos(self) -> list[str]:
        columns = COLUMNS[self.machine]
        a, b, c = self.tile_bytes()
        tiles = self.staged // self.tile[1]
        lines = []
        routes = [(f"a{r}", r * columns // ROWS, a, [(x, r) for x in range(columns)]) for r in range(ROWS)]
        routes += [(f"b{x}", x, b, [(x, r) for r in range(ROWS)]) for x in range(columns)]
        for name, x, size, cores in routes:
            lines.append(fifo(f"host_{name}", f"%tile{x}_0", [f"%tile{x}_1"], size * tiles))
            lines.append(fifo(name, f"%tile{x}_1", [f"%tile{i}_{r + 2}" for i, r in cores], size))
            lines.append(f"aie.objectfifo.link [@host_{name}] -> [@{name}]([] [])")
        for x in range(columns):
            lines += [fifo(f"c{x}_{r}", f"%tile{x}_{r + 2}", [f"%tile{x}_1"], c, 1) for r in range(ROWS)]
            lines.append(fifo(f"host_c{x}", f"%tile{x}_1", [f"%tile{x}_0"], ROWS * c, 1))
            parts = ", ".join(f"@c{x}_{r}" for r in range(ROWS))
            lines.append(f"aie.objectfifo.link [{parts}] -> [@host_c{x}]({[r * c for r in range(ROWS)]} [])")
        return lines

    def core(self, x: int, r: int) -> list[str]:
        a, b, c = map(memref, self.tile_bytes())
        step = acquire(f"a{r}", "Consume", "%a", a) + acquire(f"b{x}", "Consume", "%b", b)
        step.append("func.call @product() : () -> ()")
        step += [f"aie.objectfifo.release @{name}(Consume, 1)" for name in (f"a{r}", f"b{x}")]
        body = [
            "cf.br ^again",
            "^again:",
            *acquire(f"c{x}_{r}", "Produce", "%c", c),
            "func.call @clear() : () -> ()",
        ]
        body += block(f"affine.for %k = 0 to {self.problem[1] // self.tile[1]}", step)
        body += [f"aie.objectfifo.release @c{x}_{r}(Produce, 1)", "cf.br ^again"]
        return block(f"aie.core(%tile{x}_{r + 2})", body)

    def host_bytes(self) -> dict[str, int]:
        m, k, n = self.problem
        return {
            "a": m * k * BYTES[self.source],
            "b": k * n * BYTES[self.source],
            "c": m * n * BYTES[self.target],
        }

    def sequence(self) -> list[str]:
        """A is row-major and B column-major. Each block of C has a task for each fifo."""
        columns = COLUMNS[self.machine]
        m, _, n = self.tile
        row, run = self.problem[1] * BYTES[self.source], self.staged * BYTES[self.source]
        pitch, width = self.problem[2] * BYTES[self.target], n * BYTES[self.target]
        types = {name: memref(size) for name, size in self.host_bytes().items()}
        waits = [f"aiex.npu.dma_wait {{symbol = @host_c{x}}}" for x in range(columns)]
        corners = [
            (i, j)
            for i in range(0, self.problem[0], ROWS * m)
            for j in range(0, self.problem[2], columns * n)
        ]
        body = []
        for count, (i, j) in enumerate(corners):
            body += waits if count >= IN_FLIGHT else []
            tasks = [("a", r, (i + r * m) * row, [row // run, m, run], [run, row]) for r in range(ROWS)]
            tasks += [("b", x, (j + x * n) * row, [row // run, n, run], [run, row]) for x in range(columns)]
            for x in range(columns):
                tasks.append(("c", x, i * pitch + (j // n + x) * width, [1, ROWS * m, width], [0, pitch]))
            for name, index, offset, sizes, strides in tasks:
                slot = count % IN_FLIGHT * 3 + "abc".index(name)
                body.append(
                    f"aiex.npu.dma_memcpy_nd(%{name}{[0, 0, 0, offset]}{[1, *sizes]}{[0, *strides, 1]}) "
                    f"{{metadata = @host_{name}{index}, id = {slot} : i64}} : {types[name]}"
                )
        arguments = ", ".join(f"%{name}: {text}" for name, text in types.items())
        return block(f"aie.runtime_sequence({arguments})", body + waits * IN_FLIGHT)

    def estimate(self, tool: str, folder: pathlib.Path) -> float:
        """In TOPS."""
        columns = range(COLUMNS[self.machine])
        body = ["func.func private @product()", "func.func private @clear()"]
        body += [f"%tile{x}_{y} = aie.tile({x}, {y})" for x in columns for y in range(ROWS + 2)]
        body += self.fifos() + [line for x in columns for r in range(ROWS) for line in self.core(x, r)]
        (folder / "design.mlir").write_text(
            "\n".join(block(f"aie.device({self.machine})", body + self.sequence()))
        )
        m, k, n = self.tile
        workload = {
            "program": "design.mlir",
            "kernels": {
                "product": {"cycles": round(m * k * n / self.macs_per_cycle)},
                "clear": {"cycles": self.tile_bytes()[2] // STORE_BYTES[self.machine]},
            },
            "buffers": {name: {"init": 0} for name in "abc"},
            "calls": [{"args": [*"abc"]}],
        }
        (folder / "workload.json").write_text(json.dumps(workload))
        report = subprocess.check_output([tool, "estimate", folder / "workload.json", "--json", "-"])
        m, k, n = self.problem
        return 2 * m * k * n / float(json.loads(report)["seconds"]) / 1e12


POINTS = [
    Point("npu1", "i8", "i8", (112, 112, 112), (4032, 4032, 4032), 448, 212.5, 6.52),
    Point("npu1", "i8", "i16", (96, 112, 96), (4224, 4032, 4224), 448, 192.0, 5.85),
    Point("npu1", "i8", "i32", (80, 88, 96), (4160, 4224, 4224), 352, 146.0, 4.42),
    Point("npu1", "bf16", "bf16", (96, 56, 96), (4224, 4032, 4224), 224, 99.8, 3.12),
    Point("npu1", "bf16", "bf16", (96, 56, 96), (4224, 4032, 4224), 56, 99.8, 1.27),
    Point("npu2", "i8", "i8", (144, 72, 144), (4032, 4320, 4608), 432, 343.0, 37.35),
    Point("npu2", "i8", "i16", (128, 72, 112), (4096, 4320, 4480), 432, 307.2, 30.77),
    Point("npu2", "i8", "i32", (96, 64, 96), (4224, 4224, 4608), 384, 256.0, 24.74),
    Point("npu2", "bf16", "bf16", (112, 48, 96), (4032, 4224, 4608), 384, 137.2, 14.52),
    # The paper gives these two problems as "about 4K cubed". Their sizes and their runs are assumed.
    Point("npu1", "i8", "i16", (64, 216, 64), (4096, 4320, 4096), 432, 217.6, 4.03),
    Point("npu2", "i8", "i16", (64, 216, 64), (4096, 4320, 4096), 432, 419.8, 17.86),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the path of tilegauge")
    tilegauge = parser.parse_args().tool
    print("| Machine | Types | Tile | Run, bytes | Measured TOPS | Model | Error |")
    print("|---" * 7 + "|")
    for point in POINTS:
        with tempfile.TemporaryDirectory() as scratch:
            tops = point.estimate(tilegauge, pathlib.Path(scratch))
        tile, run = "x".join(map(str, point.tile)), point.staged * BYTES[point.source]
        print(
            f"| {point.machine} | {point.source} to {point.target} | {tile} | {run} "
            f"| {point.tops} | {tops:.2f} | {tops / point.tops - 1:+.0%} |"
        )
