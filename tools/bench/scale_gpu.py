#!/usr/bin/env python3
"""How the time and the memory of a run on a GPU grow with its work."""

import json
import pathlib
from collections.abc import Callable, Iterator

import gpu_cases as cases
from gpu_cases import Array, Launch
from measure import Cost, Figure, cost_of, main, rounded, scratch

#: A launch, how often it is called, and the PTX that stands in for its source if it has any.
Run = tuple[Launch, int, str]


def in_place(entry: str, dtype: str, count: int) -> Run:
    return cases.linear("scale", entry, count, Array(count, 1, dtype)), 1, ""


def last_block(count: int) -> Run:
    return cases.linear("scale", "lastBlock", count, Array(count, 1), Array(count // 32), Array(2, 0)), 1, ""


def barriers(trips: int) -> Run:
    return Launch("kernels/scale", "barriers", [16], [256], [Array(4096, 1), trips]), 1, ""


def locks(trips: int) -> Run:
    return Launch("kernels/scale", "locks", [4], [64], [Array(1, 0), Array(1, 0), trips]), 1, ""


def calls(count: int) -> Run:
    return in_place("words", "u32", 4096)[0], count, ""


def long_kernel(parts: int) -> Run:
    """Each part is five instructions, of which some lanes skip two."""
    lines = [".version 8.0", ".target sm_80", ".address_size 64", ".visible .entry k(.param .u64 data) {"]
    lines += [f".reg .b32 %t, %sum, %r<{parts}>;", f".reg .pred %p<{parts}>;", ".reg .b64 %own;"]
    lines += ["ld.param.u64 %own, [data];", "mov.u32 %t, %tid.x;", "mad.wide.u32 %own, %t, 4, %own;"]
    lines += ["mov.u32 %sum, %t;"]
    for i in range(parts):
        lines += [f"mad.lo.u32 %sum, %sum, 3, {i};", f"setp.lt.u32 %p{i}, %t, {i % 40};", f"@%p{i} bra L{i};"]
        lines += [f"ld.global.u32 %r{i}, [%own];", f"add.u32 %sum, %sum, %r{i};", f"L{i}:"]
    lines += ["st.global.u32 [%own], %sum;", "ret;", "}"]
    return Launch("", "k", [1], [128], [Array(128, 1)]), 1, "\n".join(lines)


#: Each is run at its size and at ten times that.
AXES: list[tuple[str, Callable[[int], Run], int]] = [
    ("blocks", lambda count: (cases.triad(count), 1, ""), 2**20),
    ("blocks with fences", last_block, 2**19),
    ("trips with barriers", barriers, 1000),
    ("trips with a lock", locks, 1000),
    ("instructions in the kernel", long_kernel, 4000),
    ("calls", calls, 300),
]

#: Large enough for what is kept of each byte to matter.
LARGE: list[tuple[str, Run]] = [
    ("bytes in place", in_place("bytes", "u8", 2**25)),
    ("halves in place", in_place("halves", "u16", 2**25)),
    ("atomics on every word", in_place("counters", "u32", 2**24)),
]


def cost(tool: pathlib.Path, run: Run, runs: int = 1) -> Cost:
    launch, count, text = run
    with scratch({"kernel.ptx": text}) as folder:
        workload = cases.workload(launch, folder, count) | ({"program": "kernel.ptx"} if text else {})
        (folder / "workload.json").write_text(json.dumps(workload))
        return cost_of([tool, "run", "workload.json"], folder, runs)


def memory(name: str, run: Run, megabytes: float) -> Figure:
    """The target also allows twice the on-chip memory in use, which is left out here."""
    buffers = run[0].buffer_bytes() / 1e6
    detail = f"for {rounded(buffers)} MB of buffers"
    return Figure(f"GPU memory, {name}", megabytes, "MB", at_most=6 * buffers + 300, detail=detail)


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for name, make, size in AXES:
        small, large = cost(tool, make(size), runs=2), cost(tool, make(10 * size))
        detail = f"{rounded(large.cpu)} s against {rounded(small.cpu)} s"
        yield Figure(f"GPU time, 10 x {name}", large.cpu / small.cpu, "x", at_most=12, detail=detail)
        yield memory(f"10 x {name}", make(10 * size), large.megabytes)
    for name, run in LARGE:
        yield memory(name, run, cost(tool, run).megabytes)


if __name__ == "__main__":
    main(figures, __doc__)
