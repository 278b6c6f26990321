#!/usr/bin/env python3
"""Times a folder of workloads on one core and on two, and what one small input costs in a batch."""

import pathlib
import sys
from collections.abc import Iterator

from measure import ROOT, Figure, cost_of, main, scratch

TILE = 16


def sgemm(size: int) -> object:
    matrix = {"dtype": "f32", "shape": [size, size]}
    return {
        "machine": "h100",
        "program": str(ROOT / "tools/bench/sgemm.ptx"),
        "buffers": {"a": matrix | {"init": "random"}, "b": matrix | {"init": "random"}, "c": matrix},
        "calls": [{"grid": [size // TILE] * 2, "block": [TILE] * 2, "args": [*"abc", size, size, size]}],
    }


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    count = 24
    with scratch({f"{i:02}.json": sgemm(128 + TILE * (i % 6)) for i in range(count)}) as folder:
        one, two = (cost_of([tool, "run", ".", "-j", jobs, "--json", f".{jobs}"], folder, 2) for jobs in "12")
        if (folder / ".1").read_bytes() != (folder / ".2").read_bytes():
            sys.exit("the report depends on the number of jobs")
    detail = f"{one.wall:.2f} s against {two.wall:.2f} s"
    yield Figure(
        f"Batch of {count} matmuls, two cores", one.wall / two.wall, "x one", at_least=1.6, detail=detail
    )

    count = 200
    with scratch({f"{i:03}.json": sgemm(TILE) for i in range(count)}) as folder:
        each = 1000 * cost_of([tool, "run", "."], folder).cpu / count
        alone = 1000 * cost_of([tool, "run", "000.json"], folder, 5).cpu
    yield Figure(
        f"One small PTX input among {count}", each, "ms", detail=f"{alone:.1f} ms alone, in CPU time"
    )


if __name__ == "__main__":
    main(figures, __doc__)
