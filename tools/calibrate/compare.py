#!/usr/bin/env python3
"""Runs workloads on the model, and prints their times beside those that run_on_card.py recorded.

A workload with a buffer `cycles` times itself, and is compared by that. Any other is compared by the time of
all its calls from an empty L2.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ptx_workload import read_npy, unpack
from run_on_card import name_of


def simulate(command: list[str], workload: Path, times_itself: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        mode = ["run", "--out", folder] if times_itself else ["estimate"]
        result = subprocess.run(
            [command[0], mode[0], str(workload), *mode[1:], *command[1:], "--json", "-"],
            capture_output=True,
            check=False,
        )
        if result.returncode != 0:
            raise RuntimeError(result.stderr.decode())
        if not times_itself:
            return 1e6 * float(json.loads(result.stdout)["seconds"])
        path = Path(folder, "cycles.npy")
        return float(unpack("i64", read_npy(path, path.read_bytes(), None).pattern)[0])


def measured(card: dict[str, Any], row: dict[str, Any]) -> float:
    if "cycles" in row["values"]:
        return float(row["values"]["cycles"][0])
    return float(row["cold_us"] - card["events_us"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge")
    parser.add_argument("record", type=Path)
    parser.add_argument("workloads", nargs="+", type=Path)
    parser.add_argument("--machine", default="h100")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    record = json.loads(options.record.read_text())
    command = [
        options.tilegauge,
        "--machine",
        options.machine,
        *(f"--set={setting}" for setting in options.set),
    ]

    errors = []
    print(f"{'workload':44} {'card':>10} {'model':>10} {'':6} {'error':>7}")
    for path in options.workloads:
        name = name_of(path)
        if name not in record["workloads"]:
            print(f"{path}: error: {options.record} has no workload '{name}'", file=sys.stderr)
            continue
        row = record["workloads"][name]
        times_itself = "cycles" in row["values"]
        try:
            model = simulate(command, path, times_itself)
        except RuntimeError as error:
            print(f"{path}: error: tilegauge said:\n{error}", file=sys.stderr)
            continue
        card = measured(record["card"], row)
        if card <= 0:
            print(f"{path}: error: {options.record} gives it a time of {card}", file=sys.stderr)
            continue
        errors.append(abs(model / card - 1))
        unit = "cycles" if times_itself else "us"
        print(f"{name:44} {card:10.1f} {model:10.1f} {unit:6} {model / card - 1:+7.1%}", flush=True)
    if errors:
        mean, median = statistics.mean(errors), statistics.median(errors)
        print(f"{len(errors)} workloads: mean error {mean:.1%}, median {median:.1%}, worst {max(errors):.1%}")
    return 0 if len(errors) == len(options.workloads) else 2


if __name__ == "__main__":
    sys.exit(main())
