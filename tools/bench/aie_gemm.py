#!/usr/bin/env python3
"""Prints an mlir-aie design that multiplies square bf16 matrices on the 16 cores of npu1.

Row i of cores shares tiles of A, which enter at column i. Each column shares tiles of B, and joins its C.
"""

import argparse
import dataclasses

SIDE = 4
# The matrix instruction's m, k and n.
R, S, T = 4, 8, 4

Pattern = list[tuple[int, int]]


def to_stream(pattern: Pattern) -> str:
    return "dimensionsToStream [" + ", ".join(f"<size = {n}, stride = {step}>" for n, step in pattern) + "]"


def fifo(name: str, source: str, targets: list[str], memref: str) -> str:
    return f"aie.objectfifo @{name}({source}, {{{', '.join(targets)}}}, 2 : i32) : !aie.objectfifo<{memref}>"


def acquire(name: str, port: str, value: str, memref: str) -> list[str]:
    view = f"!aie.objectfifosubview<{memref}>"
    return [
        f"{value}s = aie.objectfifo.acquire @{name}({port}, 1) : {view}",
        f"{value} = aie.objectfifo.subview.access {value}s[0] : {view} -> {memref}",
    ]


def block(head: str, body: list[str]) -> list[str]:
    return [head + " {", *("  " + line for line in body), "}"]


@dataclasses.dataclass
class Gemm:
    size: int
    m: int = 64
    k: int = 64
    n: int = 32

    def tile_types(self) -> tuple[str, str, str]:
        m, k, n = self.m, self.k, self.n
        return f"memref<{m}x{k}xbf16>", f"memref<{k}x{n}xbf16>", f"memref<{m}x{n}xf32>"

    def fifos(self, i: int) -> list[str]:
        m, k, n = self.m, self.k, self.n
        a, b, c = self.tile_types()
        shim, memory = f"%shim{i}", f"%memory{i}"
        pack_a = to_stream([(m // R, R * k), (k // S, S), (R, k), (S, 1)])
        pack_b = to_stream([(k // S, S * n), (n // T, T), (S, n), (T, 1)])
        unpack_c = to_stream([(m // R, R * n), (R, T), (n // T, R * T), (T, 1)])
        parts = ", ".join(f"@c{i}_{row}" for row in range(SIDE))
        return [
            fifo(f"a_in{i}", shim, [memory], a),
            fifo(f"a{i}", f"{memory} {pack_a}", [f"%tile{column}_{i}" for column in range(SIDE)], a),
            f"aie.objectfifo.link [@a_in{i}] -> [@a{i}]([] [])",
            fifo(f"b_in{i}", shim, [memory], b),
            fifo(f"b{i}", f"{memory} {pack_b}", [f"%tile{i}_{row}" for row in range(SIDE)], b),
            f"aie.objectfifo.link [@b_in{i}] -> [@b{i}]([] [])",
            *(fifo(f"c{i}_{row}", f"%tile{i}_{row}", [memory], c) for row in range(SIDE)),
            fifo(f"c_out{i}", f"{memory} {unpack_c}", [shim], f"memref<{SIDE * m}x{n}xf32>"),
            f"aie.objectfifo.link [{parts}] -> [@c_out{i}]({[row * m * n for row in range(SIDE)]} [])",
        ]

    def core(self, column: int, row: int) -> list[str]:
        a, b, c = self.tile_types()
        product = [
            *acquire(f"a{row}", "Consume", "%a", a),
            *acquire(f"b{column}", "Consume", "%b", b),
            f"func.call @matmul_bf16_f32(%a, %b, %c) : ({a}, {b}, {c}) -> ()",
            f"aie.objectfifo.release @a{row}(Consume, 1)",
            f"aie.objectfifo.release @b{column}(Consume, 1)",
        ]
        tile = [
            *acquire(f"c{column}_{row}", "Produce", "%c", c),
            f"func.call @zero_f32(%c) : ({c}) -> ()",
            *block("scf.for %k = %zero to %depth step %one", product),
            f"aie.objectfifo.release @c{column}_{row}(Produce, 1)",
        ]
        constants = {"zero": 0, "one": 1, "depth": self.size // self.k, "forever": 2**63 - 1}
        body = [f"%{name} = arith.constant {value} : index" for name, value in constants.items()]
        body += [*block("scf.for %i = %zero to %forever step %one", tile), "aie.end"]
        return block(f"aie.core(%tile{column}_{row})", body)

    def sequence(self) -> list[str]:
        """Each band of C is requested, on other descriptors, before the last one is awaited."""
        size, m, k, n = self.size, self.m, self.k, self.n
        types = {name: f"memref<{size**2}x{'f32' if name == 'c' else 'bf16'}>" for name in "abc"}
        passes = size // (SIDE * n)
        waits = [f"aiex.npu.dma_wait {{symbol = @c_out{i}}}" for i in range(SIDE)]
        body = []
        for band, top in enumerate(range(0, size, SIDE * m)):
            for i in range(SIDE):
                transfers = [
                    ("c_out", top * size + i * n, [1, passes, SIDE * m, n], [0, SIDE * n, size, 1]),
                    ("a_in", (top + i * m) * size, [passes, size // k, m, k], [0, k, size, 1]),
                    ("b_in", i * n, [passes, size // k, k, n], [SIDE * n, k * size, size, 1]),
                ]
                for slot, (name, offset, sizes, strides) in enumerate(transfers, band % 2 * 3):
                    body.append(
                        f"aiex.npu.dma_memcpy_nd(%{name[0]}{[0, 0, 0, offset]}{sizes}{strides}) "
                        f"{{metadata = @{name}{i}, id = {slot} : i64}} : {types[name[0]]}"
                    )
            body += waits if band else []
        arguments = ", ".join(f"%{name}: {memref}" for name, memref in types.items())
        return block(f"aie.runtime_sequence({arguments})", body + waits)

    def design(self) -> str:
        a, b, c = self.tile_types()
        body = [f"func.func private @zero_f32({c})", f"func.func private @matmul_bf16_f32({a}, {b}, {c})"]
        for i in range(SIDE):
            body += [f"%shim{i} = aie.tile({i}, 0)", f"%memory{i} = aie.tile({i}, 1)"]
            body += [f"%tile{i}_{row} = aie.tile({i}, {row + 2})" for row in range(SIDE)]
        for i in range(SIDE):
            body += self.fifos(i)
        for i in range(SIDE * SIDE):
            body += self.core(*divmod(i, SIDE))
        return "\n".join(block("aie.device(npu1)", body + self.sequence())) + "\n"

    def workload(self, program: str) -> dict[str, object]:
        shape = [self.size, self.size]
        operand = {"dtype": "bf16", "shape": shape, "init": "random"}
        buffers = {"a": operand, "b": operand, "c": {"dtype": "f32", "shape": shape}}
        return {"program": program, "buffers": buffers, "calls": [{"args": [*buffers]}]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, help="a multiple of 256")
    print(Gemm(parser.parse_args().size).design(), end="")
