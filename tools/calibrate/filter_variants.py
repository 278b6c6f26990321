#!/usr/bin/env python3
"""Compiles the variants that data/filter-variants.json lists, for `tilegauge correlate`. Needs nvcc."""

import argparse
import json
import math
import re
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
IMAGE = 4096
FILTER = 17
BANKS = 32


def pitch(threads_x: int, each_x: int, is_padded: bool) -> int:
    """With padding, a warp that spans two rows of threads still meets each bank once."""
    columns = threads_x * each_x + FILTER - 1
    return columns + (threads_x - columns) % BANKS if is_padded else columns


def build(ptx: Path, block: list[int], each: list[int], is_padded: bool) -> int:
    """Returns the registers that ptxas gives the kernel."""
    sizes = {"IMAGE": IMAGE, "FILTER": FILTER, "PITCH": pitch(block[0], each[0], is_padded)}
    sizes |= {"THREADS_X": block[0], "THREADS_Y": block[1], "EACH_X": each[0], "EACH_Y": each[1]}
    defines = [f"-D{name}={size}" for name, size in sizes.items()]
    subprocess.run(
        ["nvcc", "-arch=sm_80", "-ptx", *defines, HERE / "kernels/filter.cu", "-o", ptx], check=True
    )
    assemble = ["ptxas", "-arch=sm_80", "-v", str(ptx), "-o", "/dev/null"]
    log = subprocess.run(assemble, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"Used (\d+) registers", log)[0])


def workload(ptx: Path, block: list[int], each: list[int], is_padded: bool) -> dict[str, Any]:
    sides = {"result": IMAGE, "source": IMAGE + FILTER - 1}
    grid = [math.ceil(IMAGE / (threads * count)) for threads, count in zip(block, each, strict=True)]
    registers = build(ptx, block, each, is_padded)
    return {
        "program": ptx.name,
        "buffers": {name: {"dtype": "f32", "shape": [side, side], "init": 0} for name, side in sides.items()},
        "calls": [{"grid": grid, "block": block, "registers": registers, "args": list(sides)}],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the kernels, and filter-variants.measured.json")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    measured = json.loads((HERE / "data/filter-variants.json").read_text())
    for suite in measured["suites"].values():
        for point in suite["points"]:
            block, each, is_padded = point.pop("block"), point.pop("each"), point.pop("padded", False)
            point["name"] = "{}x{}-by-{}x{}".format(*block, *each) + ("-padded" if is_padded else "")
            point["workload"] = workload(folder / f"{point['name']}.ptx", block, each, is_padded)
    (folder / "filter-variants.measured.json").write_text(json.dumps(measured, indent=1))


if __name__ == "__main__":
    main()
