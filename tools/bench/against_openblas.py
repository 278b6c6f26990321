#!/usr/bin/env python3
"""Times a bf16 matmul on all of npu1, with values and checks, against one thread of OpenBLAS sgemm."""

import argparse
import ctypes
import json
import os
import pathlib
import statistics
import tempfile
import time

from aie_gemm import Gemm
from measure import cpu_seconds

ROW_MAJOR = 101
NOT_TRANSPOSED = 111


def time_sgemm(size: int) -> float:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sgemm = ctypes.CDLL("libopenblas.so.0").cblas_sgemm
    a, b, c = ((ctypes.c_float * size**2)(*[0.5] * size**2) for _ in range(3))
    one, zero = ctypes.c_float(1), ctypes.c_float(0)

    def once() -> float:
        start = time.process_time()
        sgemm(
            ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size, size, size, one, a, size, b, size, zero, c, size
        )
        return time.process_time() - start

    return statistics.median(once() for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge", type=pathlib.Path)
    parser.add_argument("--size", type=int, default=1024, help="a multiple of 256")
    parser.add_argument("--workload", type=pathlib.Path, help="a matmul of that size, in place of our design")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        gemm = Gemm(options.size)
        (folder / "gemm.mlir").write_text(gemm.design())
        (folder / "workload.json").write_text(json.dumps(gemm.workload("gemm.mlir")))
        workload = options.workload.resolve() if options.workload else "workload.json"
        command = [str(options.tilegauge.resolve()), "run", str(workload), "--no-reference"]
        ours = statistics.median(cpu_seconds(command, folder) for _ in range(5))
    theirs = time_sgemm(options.size)
    print(f"tilegauge  size {options.size}: {ours:.3f} CPU seconds (median of 5)")
    print(f"OpenBLAS   size {options.size}: {theirs:.3f} CPU seconds (median of 9)")
    print(f"tilegauge takes {ours / theirs:.1f} times as long")


if __name__ == "__main__":
    main()
