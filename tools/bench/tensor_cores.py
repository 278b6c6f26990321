#!/usr/bin/env python3
"""Times bf16 matmuls on tensor cores, with values, timing and all checks, against OpenBLAS sgemm."""

import pathlib
from collections.abc import Iterator

from measure import ROOT, Figure, cost_of, main, scratch, sgemm_seconds, slowdown

TARGET = 10
EXAMPLES = ROOT / "configs/examples"


def timed(name: str, tool: pathlib.Path, workload: pathlib.Path, size: int) -> Figure:
    ours = cost_of([tool, "run", workload, "--no-reference"], ROOT, runs=3 if size <= 1024 else 1).cpu
    return slowdown(f"{name}, {size}^3", ours, sgemm_seconds(size, size, size), "sgemm", TARGET)


def compiled(name: str, tool: pathlib.Path, machine: str, size: int) -> Figure:
    """The PTX that the compiler makes for a machine. Compiling is not timed."""
    operand = {"shape": [size, size], "init": "random"}
    workload = {
        "machine": machine,
        "program": str(EXAMPLES / "tensor-matmul/matmul.mlir"),
        "buffers": {"a": operand, "b": operand},
        "calls": [{"args": ["a", "b"], "results": ["c"]}],
    }
    with scratch({"workload.json": workload}) as folder:
        cost_of([tool, "compile", "workload.json", "--out", "ptx"], folder)
        return timed(name, tool, folder / "ptx/workload.json", size)


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    yield timed("wgmma and TMA, from Triton", tool, EXAMPLES / "triton-matmul/workload.json", 1024)
    for size in (1024, 2048):
        yield compiled("wgmma, compiled for h100", tool, "h100", size)
    yield compiled("mma.sync, compiled for a100", tool, "a100", 1024)


if __name__ == "__main__":
    main(figures, __doc__)
