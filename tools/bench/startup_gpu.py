#!/usr/bin/env python3
"""Times a small PTX case from start to exit, against mlir-opt on an empty file."""

import json
import pathlib
import shutil
from collections.abc import Iterator

import gpu_cases as cases
from measure import Figure, cost_of, main, scratch, slowdown

RUNS = 20


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    mlir_opt = shutil.which("mlir-opt-22") or "/usr/lib/llvm-22/bin/mlir-opt"
    with scratch({"empty.mlir": ""}) as folder:
        (folder / "workload.json").write_text(json.dumps(cases.workload(cases.triad(1024), folder)))
        theirs = cost_of([mlir_opt, "empty.mlir"], folder, RUNS).cpu
        ours = cost_of([tool, "run", "workload.json"], folder, RUNS).cpu
    yield slowdown("Small PTX case, start to exit", ours, theirs, "mlir-opt", 2)


if __name__ == "__main__":
    main(figures, __doc__)
