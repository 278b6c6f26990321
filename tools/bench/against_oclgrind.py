#!/usr/bin/env python3
"""Times one tiled matmul in tilegauge and in one thread of Oclgrind, each with its checks on.

Oclgrind runs a smaller size, and its time is scaled by the work, which grows as the cube of the size.
"""

import argparse
import json
import pathlib
import statistics
import tempfile

from measure import cpu_seconds

HERE = pathlib.Path(__file__).resolve().parent
TILE = 16


def time_tilegauge(tool: pathlib.Path, size: int, folder: pathlib.Path) -> float:
    matrix = {"dtype": "f32", "shape": [size, size]}
    workload = {
        "machine": "h100",
        "program": str(HERE / "sgemm.ptx"),
        "buffers": {"a": matrix | {"init": "random"}, "b": matrix | {"init": "random"}, "c": matrix},
        "calls": [{"grid": [size // TILE] * 2, "block": [TILE] * 2, "args": [*"abc", size, size, size]}],
    }
    (folder / "workload.json").write_text(json.dumps(workload))
    return statistics.median(cpu_seconds([str(tool), "run", "workload.json"], folder) for _ in range(3))


def time_oclgrind(size: int, folder: pathlib.Path) -> float:
    (folder / "sgemm.cl").write_text((HERE / "sgemm.cl").read_text())
    matrices = [f"<size={4 * size * size} float fill={value}>" for value in (0.5, 0.25, 0)]
    launch = ["sgemm.cl", "sgemm", f"{size} {size} 1", f"{TILE} {TILE} 1"]
    (folder / "sgemm.sim").write_text("\n".join(launch + matrices + [f"<size=4 int> {size}"] * 3) + "\n")
    checks = ["--data-races", "--uninitialized"]
    return cpu_seconds(["oclgrind-kernel", "--num-threads", "1", *checks, "sgemm.sim"], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge", type=pathlib.Path)
    parser.add_argument("--size", type=int, default=512, help="a multiple of 16")
    parser.add_argument("--oclgrind-size", type=int, default=128, help="a multiple of 16")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        ours = time_tilegauge(options.tilegauge.resolve(), options.size, folder)
        # One tile is nearly all start-up and compilation, which do not grow with the size.
        start_up = time_oclgrind(TILE, folder)
        theirs = time_oclgrind(options.oclgrind_size, folder)
    scaled = start_up + (theirs - start_up) * (options.size / options.oclgrind_size) ** 3
    print(f"tilegauge  size {options.size}: {ours:.2f} CPU seconds (median of 3)")
    print(f"Oclgrind   size {options.oclgrind_size}: {theirs:.2f} CPU seconds")
    print(f"Oclgrind   size {options.size}: {scaled:.0f} CPU seconds (scaled)")
    print(f"tilegauge is {scaled / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
