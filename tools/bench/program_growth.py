#!/usr/bin/env python3
"""How the time to compile and run grows with a tensor program's ops, and with a workload's calls."""

import pathlib
from collections.abc import Callable, Iterator

from exported_networks import Function, linear
from measure import Figure, cost_of, main, rounded, scratch

MACHINES = ("h100", "npu2", "gc200")
Files = dict[str, object]


def chain(ops: int) -> Files:
    """Elementwise ops, which fuse."""
    f = Function("f32", holds_weights=False)
    x = y = f.argument([16, 32], -1, 1)
    half = f.number(0.5, x)
    for _ in range(ops // 4):
        y = f.op("sub", f.op("abs", f.op("add", f.times(y, half), x)), half)
    return f.files(y)


def layers(count: int) -> Files:
    """Products and reductions, which do not, each with weights of its own."""
    f = Function("f32", holds_weights=False)
    x = f.argument([1, 8, 16], -1, 1)
    for _ in range(count):
        y = f.op("tanh", linear(f, x, 16))
        x = f.op("sub", y, f.times(f.reduce("sum", y), 1 / 16))
    return f.files(x)


def calls(count: int) -> Files:
    """Each passes its result to the next."""
    f = Function("f32", holds_weights=False)
    files = f.files(f.op("tanh", linear(f, f.argument([1, 8, 16], -1, 1), 16)))
    buffers = {name: {"init": "random", "range": [-0.4, 0.4]} for name in ("x0", "w", "b")}
    steps = [{"args": [f"x{call}", "w", "b"], "results": [f"x{call + 1}"]} for call in range(count)]
    return files | {"workload.json": {"program": "program.mlir", "buffers": buffers, "calls": steps}}


AXES: dict[str, tuple[Callable[[int], Files], int]] = {
    "elementwise ops": (chain, 100),
    "layers": (layers, 4),
    "calls": (calls, 4),
}


def seconds(tool: pathlib.Path, machine: str, files: Files) -> float:
    with scratch(files) as folder:
        return cost_of([tool, "run", "workload.json", "--machine", machine], folder).cpu


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for axis, (make, size) in AXES.items():
        for machine in MACHINES:
            small, large = (seconds(tool, machine, make(each)) for each in (size, 10 * size))
            name = f"{size} to {10 * size} {axis} on {machine}"
            yield Figure(
                name, large / small, "x", at_most=12, detail=f"{rounded(small)} s to {rounded(large)} s"
            )


if __name__ == "__main__":
    main(figures, __doc__)
