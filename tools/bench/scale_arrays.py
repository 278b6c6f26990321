#!/usr/bin/env python3
"""Runs programs for AIE arrays and IPUs at one size and at ten times the work, along each axis.

Gives the growth of CPU time, and the larger run's memory against its bound: 6 times the buffers, twice the
on-chip memory in use, and 300 MB.
"""

import json
import pathlib
from collections.abc import Callable, Iterator

from array_programs import RUN, Files, aie_matmul, aie_pipeline, compiled_matmul, ipu_ring, layers, repeated
from measure import Figure, cost_of, main, rounded, scratch

FACTOR = 10
MOST_GROWTH = 12

#: The smaller size, and the program of a size.
AXES: dict[str, tuple[int, Callable[[int], Files]]] = {
    "array, trips of a core's loop": (10_000_000, lambda n: aie_pipeline(trips=n)),
    "array, objects through a core": (20, lambda n: aie_pipeline(objects=500, tasks=n)),
    "array, tiles": (30, lambda n: aie_pipeline(cores=n, objects=500)),
    "array, ops of a core": (5000, lambda n: aie_pipeline(ops=n)),
    "array, ops of the sequence": (1000, lambda n: aie_pipeline(tasks=n)),
    "array, trips of the sequence": (3000, lambda n: aie_pipeline(rounds=n)),
    "array, calls": (10, lambda n: repeated(aie_matmul(256), n)),
    "array, compiled layers": (3, lambda n: layers("npu2", n)),
    "IPU, trips of a vertex's loop": (1_000_000, lambda n: ipu_ring(trips=n)),
    "IPU, trips of the program's loop": (2000, lambda n: ipu_ring(rounds=n)),
    "IPU, tiles": (147, lambda n: ipu_ring(tiles=n, rounds=200)),
    "IPU, ops of a vertex": (5000, lambda n: ipu_ring(tiles=2, ops=n)),
    "IPU, compute sets": (2000, lambda n: ipu_ring(tiles=4, sets=n)),
    "IPU, calls": (4, lambda n: repeated(compiled_matmul("gc200", "f16", 256), n)),
    "IPU, compiled layers": (4, lambda n: layers("gc200", n)),
}
LARGE = {
    "array, a 2048^3 matmul": compiled_matmul("npu2", "bf16_to_f32", 2048),
    "IPU, a 2048^3 matmul": compiled_matmul("gc200", "f32", 2048),
}


def memory_of(name: str, tool: pathlib.Path, folder: pathlib.Path) -> tuple[float, Figure]:
    """The CPU time of a run, and its memory. Each of these buffers is copied to the device or from it."""
    cost = cost_of([tool, *RUN, "--json", "report.json"], folder)
    report = json.loads((folder / "report.json").read_text())
    buffers = report["copies"]["to_device_bytes"] + report["copies"]["from_device_bytes"]
    on_chip = max(sum(tile["bytes"] for tile in call.get("tiles", [])) for call in report["calls"])
    bound = (6 * buffers + 2 * on_chip) / 1e6 + 300
    return cost.cpu, Figure(f"{name}: memory", cost.megabytes, "MB", at_most=bound)


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for name, (size, program) in AXES.items():
        with scratch(program(size)) as folder:
            small = min(memory_of(name, tool, folder)[0] for _ in range(2))
        with scratch(program(FACTOR * size)) as folder:
            large, memory = memory_of(name, tool, folder)
        detail = f"{rounded(large)} s for {FACTOR * size:,} against {rounded(small)} s for {size:,}"
        yield Figure(f"{name}: time", large / small, f"x at {FACTOR} x", at_most=MOST_GROWTH, detail=detail)
        yield memory
    for name, files in LARGE.items():
        with scratch(files) as folder:
            yield memory_of(name, tool, folder)[1]


if __name__ == "__main__":
    main(figures, __doc__)
