#!/usr/bin/env python3
"""Compiles kernels/*.cu with nvcc, and writes the microbenchmarks and applications as workloads."""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KERNELS = Path(__file__).with_name("kernels")
MIB = 1 << 20
SMS = 132
# With this much shared memory an SM holds one block.
ALONE = 120 * 1024

Workloads = Iterator[tuple[str, dict[str, Any]]]


def zeros(size: int) -> dict[str, Any]:
    return {"dtype": "u32", "shape": [size // 4], "init": 0}


def call(
    entry: str, grid: int | list[int], block: int | list[int], *args: object, shared: int = 0
) -> dict[str, Any]:
    grid, block = ([n] if isinstance(n, int) else n for n in (grid, block))
    return {"entry": entry, "grid": grid, "block": block, "shared_bytes": shared, "args": args}


def workload(program: str, buffers: dict[str, Any], *calls: dict[str, Any]) -> dict[str, Any]:
    return {"machine": "h100", "program": f"{program}.ptx", "buffers": buffers, "calls": calls}


CYCLES = {"cycles": {"dtype": "i64", "shape": [2], "init": 0}}


def pipelines() -> Workloads:
    buffers = CYCLES | {"sink": zeros(8192), "data": zeros(4096)}
    chains = re.findall(r"^CHAIN\((\w+)", (KERNELS / "pipelines.cu").read_text(), re.MULTILINE)
    for entry in [*chains, "loop", "straight"]:
        for kind, threads in (("latency", 32), ("rate", 1024)):
            yield (
                f"{kind}-{entry}",
                workload("pipelines", buffers, call(entry, 1, threads, "cycles", "sink", "data", 0)),
            )
    patterns = [(1, 32), (1, 1), (2, 32), (4, 32), (8, 32), (16, 32), (1, 2), (1, 4), (1, 8), (1, 16), (2, 8)]
    for action, sizes in (("load", (4, 8, 16)), ("store", (4, 16))):
        for size in sizes:
            for group, count in patterns if action == "load" and size > 4 else patterns[:1]:
                launch = call(f"shared_{action}{size}", 1, 1024, "cycles", "sink", group, count, size)
                yield f"banks-{action}{size}-by{group}-of{count}", workload("pipelines", buffers, launch)


def caches() -> Workloads:
    for kib, warm in ((16, 1), (4096, 2), (16384, 2), (32768, 2), (40960, 2), (131072, 0)):
        launch = call("chase", 1, 1024, "cycles", "data", kib * 8, warm)
        yield f"chase-{kib}kib", workload("memory", CYCLES | {"data": zeros(kib * 1024)}, launch)

    def sweep(entry: str, blocks: int, threads: int, size: int, passes: int) -> dict[str, Any]:
        count = size // 16 // (4 * blocks * threads) * 4 * blocks * threads
        buffers = {"data": zeros(16 * count), "sink": zeros(4 * blocks * threads)}
        return workload("memory", buffers, call(entry, blocks, threads, "data", "sink", count, passes))

    for entry in ("read4", "fill"):
        yield f"sm-l2-{entry}", sweep(entry, 1, 1024, MIB, 16)
        yield f"sm-dram-{entry}", sweep(entry, 1, 1024, 16 * MIB, 1)
        yield f"l2-{entry}", sweep(entry, SMS, 1024, 9 * MIB, 32)
        yield f"dram-{entry}", sweep(entry, 2 * SMS, 1024, 256 * MIB, 1)
    for threads in (32, 128, 256, 512, 1024):
        yield f"dram-read1-{threads}", sweep("read1", 2 * SMS, threads, min(threads // 2, 256) * MIB, 1)
        yield f"l2-read1-{threads}", sweep("read1", SMS, threads, 9 * MIB, max(threads // 32, 4))
    buffers = {"data": zeros(128 * MIB), "to": zeros(128 * MIB)}
    yield "dram-copy", workload("memory", buffers, call("copy", 128 * MIB // 4096, 256, "data", "to"))
    for entry in ("read_strided", "write_strided"):
        for stride in (8, 16, 32):
            threads = 256 * MIB // 4 // stride
            buffers = {"data": zeros(256 * MIB), "sink": zeros(4 * threads)}
            yield (
                f"dram-{entry}-{4 * stride}",
                workload("memory", buffers, call(entry, threads // 256, 256, "data", "sink", stride)),
            )


def atomics_and_blocks() -> Workloads:
    for entry in ("add_float", "add_integer"):
        for group, count, blocks in ((1, 1, 16), (1, 32, 256), (32, 1024, 1024), (1, MIB, 4096)):
            launch = call(entry, blocks, 256, "data", group, count)
            yield f"atomic-{entry}-by{group}-of{count}", workload("memory", {"data": zeros(4 * MIB)}, launch)
    for entry in ("block_empty", "block_store", "block_load"):
        yield f"launch-{entry}", workload("memory", {"data": zeros(128)}, call(entry, 1, 32, "data"))
        yield (
            f"launch-{entry}-x8",
            workload("memory", {"data": zeros(128)}, *[call(entry, 1, 32, "data")] * 8),
        )
        for threads in (32, 256, 1024):
            for kind, blocks, shared in (("alone", 64 * SMS, ALONE), ("packed", 128 * SMS, 0)):
                launch = call(entry, blocks, threads, "data", shared=shared)
                yield (
                    f"dispatch-{entry}-{kind}-{threads}",
                    workload("memory", {"data": zeros(4 * blocks * threads)}, launch),
                )


def applications() -> Workloads:
    # The entry, its type, the elements of its input and its output, its grid, its block and its `n`.
    table: list[tuple[str, str, int, int, int | list[int], int | list[int], int]] = [
        ("axpy", "f32", 16 * MIB, 16 * MIB, 65536, 256, 16 * MIB),
        ("gelu", "f16", 8 * MIB, 8 * MIB, 8 * SMS, 256, 8 * MIB),
        ("laplace", "f64", 9 * MIB, 9 * MIB, [96, 384], [32, 8], 3072),
        ("transpose_direct", "f32", 4 * MIB, 4 * MIB, [64, 256], [32, 8], 2048),
        ("transpose_tiled", "f32", 16 * MIB, 16 * MIB, [128, 128], [32, 8], 4096),
        ("sum_tree", "f32", 4 * MIB, 16384, 16384, 256, 4 * MIB),
        ("dot", "f32", 16 * MIB, 16, 4 * SMS, 256, 16 * MIB),
        ("prefix_sum", "f32", 4 * MIB, 4 * MIB, 16384, 256, 0),
        ("softmax", "f32", 4 * MIB, 4 * MIB, 2048, 256, 2048),
        ("layer_norm", "f32", 8 * MIB, 8 * MIB, 8192, 256, 1024),
        ("matrix_vector", "f32", 16 * MIB, 4096, 512, 256, 4096),
        ("matmul_direct", "f32", 512 * 512, 512 * 512, [16, 64], [32, 8], 512),
        ("matmul_tiled", "f32", 512 * 512, 512 * 512, [16, 16], [32, 32], 512),
        ("matmul_blocked", "f32", 4 * MIB, 4 * MIB, [16, 16], 256, 2048),
        ("blur", "f32", 4 * MIB, 4 * MIB, [64, 256], [32, 8], 2048),
        ("gravity", "f32", 4 * 256 * 2 * SMS, 4 * 256 * 2 * SMS, 2 * SMS, 256, 512),
        ("option_price", "f64", 2 * MIB, 2 * MIB, 8192, 256, 0),
        ("mandelbrot", "f32", 16, MIB, [32, 128], [32, 8], 1024),
        ("histogram", "f32", 8 * MIB, 256, 4 * SMS, 256, 8 * MIB),
        ("gather", "f32", 4 * MIB, MIB, 4096, 256, 4 * MIB),
    ]
    for entry, dtype, inputs, outputs, grid, block, n in table:
        buffers = {
            "in": {"dtype": dtype, "shape": [inputs], "init": "random"},
            "out": {"dtype": dtype, "shape": [outputs], "init": 0},
        }
        yield (
            f"application-{entry}",
            workload("applications", buffers, call(entry, grid, block, "in", "out", n)),
        )


def compile_kernels(program: str, folder: Path) -> None:
    ptx = folder / f"{program}.ptx"
    subprocess.run(["nvcc", "-arch=sm_80", "-ptx", KERNELS / f"{program}.cu", "-o", ptx], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for program in ("pipelines", "memory", "applications"):
        compile_kernels(program, folder)
    for group in (pipelines, caches, atomics_and_blocks, applications):
        for name, fields in group():
            (folder / f"{name}.json").write_text(json.dumps(fields, indent=2) + "\n")


if __name__ == "__main__":
    main()
