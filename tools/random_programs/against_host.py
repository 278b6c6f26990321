#!/usr/bin/env python3
"""Runs seeded TOSA and linalg programs on simulated machines, and holds their results against the host.

Exits with 1 if a result is wrong, if tilegauge fails, or if it refuses too many programs.
"""

import argparse
import collections
import concurrent.futures
import dataclasses
import json
import os
import pathlib
import shlex
import shutil
import subprocess
import sys
import tempfile

from generate import Generated, generate, workload

ROOT = pathlib.Path(__file__).resolve().parents[2]
# A seed runs on one machine of each family. The small ones have to cut what the large ones hold whole.
FAMILIES = {
    "GPU": ["h100", "a100", "h100", "v100"],
    "AIE": ["npu2", "npu1", "npu2", "xcve2302", "npu2", "npu1_1col", "npu2_3col", "xcve2802"],
    "IPU": [
        "gc200",
        "gc200 tile.count=12",
        "gc2",
        "gc200 tile.count=7",
        "gc200",
        "gc200 tile.count=64",
        "bow",
        "gc200 tile.count=2",
    ],
}
FATES = ("pass", "refused", "wrong", "failed")
BATCH = 8
SECONDS = 300


@dataclasses.dataclass
class Outcome:
    seed: int
    fate: str
    message: str = ""


def options_for(machine: str) -> list[str]:
    name, *settings = machine.split()
    return [f"--machine={name}", *(f"--set={setting}" for setting in settings)]


def write(programs: list[Generated], path: pathlib.Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(workload(programs))
    for program in programs:
        (path.parent / program.file).write_text(program.text)


def fate_of(tool: str, machine: str, programs: list[Generated]) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        write(programs, pathlib.Path(folder, "workload.json"))
        command = [tool, "run", "workload.json", "--json=-", *options_for(machine)]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=SECONDS)
        except subprocess.TimeoutExpired:
            return "failed", f"no end after {SECONDS} s"
    lines = done.stderr.splitlines()
    message = next((line for line in lines if "error:" in line), lines[0] if lines else "")
    if done.returncode not in (0, 1, 3):
        return "failed", f"exit {done.returncode}: {message}"
    if done.returncode != 0:
        errors = [line for line in lines if "error:" in line]
        is_too_large = bool(errors) and all(line.endswith("[out-of-memory]") for line in errors)
        return "refused" if done.returncode == 3 or is_too_large else "wrong", message
    compared = {comparison["buffer"] for comparison in json.loads(done.stdout)["comparisons"]}
    missed = [name for program in programs for name in program.outputs if name not in compared]
    return ("failed", f"{missed[0]} was not compared") if missed else ("pass", "")


def run(tool: str, machine: str, programs: list[Generated]) -> list[Outcome]:
    """Programs share a run while all is well."""
    fate, message = fate_of(tool, machine, programs)
    if fate == "pass" or len(programs) == 1:
        return [Outcome(program.seed, fate, message) for program in programs]
    alone = [outcome for program in programs for outcome in run(tool, machine, [program])]
    if all(outcome.fate == "pass" for outcome in alone):
        seeds = ", ".join(str(program.seed) for program in programs)
        alone[0] = Outcome(programs[0].seed, fate, f"only in one workload of seeds {seeds}: {message}")
    return alone


def batches(seeds: range, rows: dict[str, list[str]]) -> list[tuple[str, str, range]]:
    """Each has a row of the summary, a machine and seeds. The machine follows from the seed alone."""
    found = []
    for first in range(seeds.start - seeds.start % BATCH, seeds.stop, BATCH):
        own = range(max(first, seeds.start), min(first + BATCH, seeds.stop))
        found += [(row, machines[first // BATCH % len(machines)], own) for row, machines in rows.items()]
    return found


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    if not first.isdecimal() or not (last or first).isdecimal() or int(last or first) < int(first):
        raise argparse.ArgumentTypeError(f"{text!r} where a seed, or FIRST-LAST, is needed")
    return range(int(first), int(last or first) + 1)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = ROOT / "build/bin/tilegauge"
    add = parser.add_argument
    add("seeds", type=seed_range, help="one seed, or FIRST-LAST")
    add("--machine", action="append", help="'NAME [key=value ...]'; may be repeated (one of each family)")
    add("--tilegauge", default=shutil.which("tilegauge") or built, help="(the one on PATH, or in build/bin)")
    add("--keep", type=pathlib.Path, default="failures", help="where what does not pass goes (%(default)s)")
    add("--write", action="store_true", help="write every program there, and run none")
    add("--scale", type=int, default=1, help="tensors may have so many times the elements (%(default)s)")
    add("--most-refused", type=float, default=1, help="in percent of the runs (%(default)s)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="runs at a time (%(default)s)")
    options = parser.parse_args()
    tool = shutil.which(options.tilegauge)
    if tool is None and not options.write:
        parser.error(f"{options.tilegauge} cannot be run; build it, or give --tilegauge")
    if min(options.jobs, options.scale) < 1:
        parser.error("--jobs and --scale must be at least 1")
    options.tilegauge = tool and os.path.abspath(tool)
    return options


def keep(options: argparse.Namespace, seed: int) -> pathlib.Path:
    path = pathlib.Path(options.keep, f"seed{seed}.json")
    write([generate(seed, options.scale)], path)
    return path


def main() -> int:
    options = parse_options()
    if options.write:
        for seed in options.seeds:
            print(keep(options, seed))
        return 0
    # Runs start in a folder of their own.
    machines = {
        each: [os.path.abspath(each) if os.path.isfile(each) else each] for each in options.machine or []
    }
    rows = machines or FAMILIES
    work = batches(options.seeds, rows)
    counts = {row: collections.Counter[str]() for row in rows}

    def outcomes_of(batch: tuple[str, str, range]) -> list[Outcome]:
        return run(options.tilegauge, batch[1], [generate(seed, options.scale) for seed in batch[2]])

    pool = concurrent.futures.ThreadPoolExecutor(options.jobs)
    try:
        for (row, machine, seeds), outcomes in zip(work, pool.map(outcomes_of, work), strict=True):
            counts[row].update(outcome.fate for outcome in outcomes)
            for outcome in (each for each in outcomes if each.fate != "pass"):
                again = ["tilegauge", "run", str(keep(options, outcome.seed)), *options_for(machine)]
                print(f"{outcome.fate}: {shlex.join(again)}\n  {outcome.message}", flush=True)
            if sys.stderr.isatty():
                print(f"seed {seeds[-1]}", end="\r", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted, so the counts are partial.")
    finally:
        pool.shutdown(cancel_futures=True)

    width = max(map(len, rows))
    print(" " * width + "".join(f"{fate:>9}" for fate in FATES))
    for row, count in counts.items():
        print(f"{row:{width}}" + "".join(f"{count[fate]:9}" for fate in FATES))
    total = sum(counts.values(), collections.Counter[str]())
    runs = len(options.seeds) * len(rows)
    refuses_many = 100 * total["refused"] > options.most_refused * runs
    if refuses_many:
        print(f"More than {options.most_refused:g}% were refused.")
    return int(refuses_many or total["pass"] + total["refused"] < runs)


if __name__ == "__main__":
    sys.exit(main())
