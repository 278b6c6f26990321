#!/usr/bin/env python3
"""Times whole runs on an IPU on one core and on two, by the clock. The machine must be otherwise quiet."""

import os
import pathlib
import sys
from collections.abc import Iterator

from array_programs import RUN, compiled_matmul, ipu_ring
from measure import Figure, cost_of, main, rounded, scratch

AT_LEAST = 1.6


def on_cores(tool: pathlib.Path, folder: pathlib.Path, count: int) -> tuple[float, str]:
    """The seconds of a run that may use that many cores, and its report."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        seconds = cost_of([tool, *RUN, "--json", "report.json"], folder, runs=3).wall
    finally:
        os.sched_setaffinity(0, allowed)
    return seconds, (folder / "report.json").read_text()


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    if len(os.sched_getaffinity(0)) < 2:
        print("left out: this needs two cores")
        return
    cases = {
        "gc200, linalg.matmul in f16, 3072^3": compiled_matmul("gc200", "f16", 3072),
        "gc200, linalg.matmul in f32, 2048^3": compiled_matmul("gc200", "f32", 2048),
        "gc200, a user's vertex on all tiles": ipu_ring(tiles=1472, rounds=20, trips=4096, ops=6),
    }
    for name, files in cases.items():
        with scratch(files) as folder:
            (one, first), (two, second) = (on_cores(tool, folder, count) for count in (1, 2))
        if first != second:
            sys.exit(f"{name}: the reports differ")
        detail = f"{rounded(two)} s against {rounded(one)} s, with the same report"
        yield Figure(name, one / two, "x on two cores", at_least=AT_LEAST, detail=detail)


if __name__ == "__main__":
    main(figures, __doc__)
