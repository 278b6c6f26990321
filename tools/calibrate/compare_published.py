#!/usr/bin/env python3
"""Prints the model's streaming bandwidths beside the published ones of data/gpu-benches.json. Needs nvcc."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from make_workloads import call, compile_kernels, workload

DATA = Path(__file__).with_name("data") / "gpu-benches.json"
ARRAYS = {"write": 1, "read": 1, "scale": 2, "triad": 4}
WAVES = 12


def bandwidth(tilegauge: str, folder: Path, suite: dict[str, Any], kernel: str, row: dict[str, Any]) -> float:
    """In GB/s, in the steady state: what twice as many blocks add to the time."""
    options = [
        "--machine",
        suite["machine"],
        "--set=compute_capability=90",
        *(f"--set={setting}" for setting in suite["set"]),
        "--json",
        "-",
    ]
    machine = json.loads(subprocess.check_output([tilegauge, "machines", suite["machine"], "--json", "-"]))
    value = {name: parameter["value"] for name, parameter in machine["parameters"].items()}
    blocks = WAVES * value["sm.count"] * row["blocks_per_sm"]
    threads = blocks * row["block"]
    # Unused shared memory sets the occupancy.
    shared = 1024 * max(value["shared.carveouts_kib"]) // (row["blocks_per_sm"] + 1) + 1024

    # The first call leaves L2 as a long run does: holding the arrays, or full of lines that are no use.
    entry = f"{suite['level']}_{kernel}"
    filling = value["l2.size_kib"] * 1024 // 8 // ARRAYS[kernel] if suite["level"] == "dram" else 0
    calls, size = [], 0
    for grid, block in ((filling // 1024 + 256, 1024), (blocks, row["block"]), (2 * blocks, row["block"])):
        arrays = [{"buffer": name, "offset": size if filling else 0} for name in "abcd"]
        calls.append(call(entry, grid, block, *arrays, grid * block, shared=shared))
        size += grid * block
    buffers = {name: {"dtype": "f64", "shape": [size], "init": 1} for name in "abcd"}
    path = folder / "workload.json"
    path.write_text(json.dumps(workload("streams", buffers, *calls)))
    report = json.loads(
        subprocess.check_output([tilegauge, "estimate", str(path), *options], stderr=subprocess.DEVNULL)
    )
    cycles = report["calls"][2]["cycles"] - report["calls"][1]["cycles"]
    return float(8 * ARRAYS[kernel] * threads / cycles * value["clock_mhz"] / 1000)


def main() -> None:
    suites = json.loads(DATA.read_text())["suites"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge")
    parser.add_argument("--suite", action="append", choices=list(suites))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compile_kernels("streams", Path(folder))
        for name in options.suite or suites:
            suite = suites[name] | {"set": suites[name]["set"] + options.set}
            errors = []
            for row in suite["rows"]:
                cells = []
                for kernel, published in row["gb_per_s"].items():
                    model = bandwidth(options.tilegauge, Path(folder), suite, kernel, row)
                    errors.append(abs(published / model - 1))
                    cells.append(f"{kernel} {published:5} {model:5.0f} {published / model - 1:+6.1%}")
                print(f"{name} {row['blocks_per_sm']}x{row['block']:<4}", *cells, sep="   ", flush=True)
            print(f"{name}: mean error of the time {statistics.mean(errors):.1%}, worst {max(errors):.1%}\n")


if __name__ == "__main__":
    main()
