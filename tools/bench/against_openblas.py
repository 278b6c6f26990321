#!/usr/bin/env python3
"""Times matmuls on whole AIE arrays and IPUs against one thread of OpenBLAS sgemm of the same size.

Each run reads or compiles its program, and has values, timing and all checks. All its threads count.
"""

import pathlib
from collections.abc import Iterator

from array_programs import RUN, aie_matmul, compiled_matmul
from measure import Figure, cost_of, main, scratch, sgemm_seconds, slowdown

AT_MOST = 10
COMPILED = [
    ("npu1", "bf16_to_f32", 1024),
    ("npu2", "bf16_to_f32", 1024),
    ("npu2", "i8_to_i32", 1024),
    ("npu2", "bf16_to_f32", 2048),
    ("gc200", "f16", 1024),
    ("gc200", "f32", 1024),
    ("gc200", "f16", 2048),
    ("gc200", "f32", 2048),
]


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    cases = [("npu1, a bf16 design with stock kernels", 1024, aie_matmul(1024))]
    for machine, entry, size in COMPILED:
        name = f"{machine}, linalg.matmul in {entry.split('_')[0]}"
        cases.append((name, size, compiled_matmul(machine, entry, size)))
    for name, size, files in cases:
        with scratch(files) as folder:
            ours = cost_of([tool, *RUN], folder, runs=3).cpu
        yield slowdown(f"{name}, {size}^3", ours, sgemm_seconds(size, size, size), "sgemm", AT_MOST)


if __name__ == "__main__":
    main(figures, __doc__)
