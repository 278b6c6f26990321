#!/usr/bin/env python3
"""Holds the cycle counts of each family to the revision of its model.

Users' baselines trust that the same `model` gives the same cycles. So a change that moves a count has to
raise the family's revision in tools/driver/family/model.cpp, and only then will --update pin the new counts.
"""

import argparse
import json
import pathlib
import subprocess
import sys
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
PINS = HERE / "cycles.json"
# Between them these workloads feel every parameter of every family. The matmul goes through each compiler.
WORKLOADS = sorted((HERE.parent / "driver" / "parameters").glob("*-*.json"))
RUNS: list[list[str | pathlib.Path]] = [
    [*WORKLOADS],
    *([HERE / "matmul.mlir", "--machine", machine] for machine in ("a100", "h100", "npu1", "gc200")),
]


def measure(tool: str) -> dict[str, dict[str, Any]]:
    pins = {}
    for words in RUNS:
        done = subprocess.run([tool, "estimate", *words, "--json", "-"], capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr.decode())
        whole = json.loads(done.stdout)
        for report in [result["report"] for result in whole["results"]] if "results" in whole else [whole]:
            name = f"{pathlib.Path(report['inputs'][0]).name} on {report['machine']}"
            pins[name] = {"model": report["model"], "cycles": report["cycles"]}
    return pins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge")
    parser.add_argument("--update", action="store_true", help="pin the counts of models that have changed")
    parser.add_argument("--pins", type=pathlib.Path, default=PINS)
    options = parser.parse_args()
    pinned = json.loads(options.pins.read_text()) if options.pins.exists() else {}
    measured = measure(options.tilegauge)
    moved = [
        f"{name}: {now['cycles']} cycles where {now['model']} has pinned {pinned[name]['cycles']}"
        for name, now in measured.items()
        if name in pinned and pinned[name]["model"] == now["model"] and pinned[name] != now
    ]
    if moved:
        cure = "Raise the family's revision in tools/driver/family/model.cpp, and run this with --update."
        sys.exit("\n".join([*moved, cure]))
    if options.update:
        rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(pin)}" for name, pin in measured.items())
        options.pins.write_text(f"{{\n{rows}\n}}\n")
    elif measured != pinned:
        sys.exit(f"A model has changed. Pin its counts: {sys.argv[0]} {options.tilegauge} --update")


if __name__ == "__main__":
    main()
