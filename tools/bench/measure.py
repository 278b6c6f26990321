"""What the benchmarks share: the cost of a command, the yardsticks, and figures with their targets.

A script that defines `figures(tool: pathlib.Path) -> Iterator[Figure]` is run by targets.py, under its name.
"""

import argparse
import array
import contextlib
import ctypes
import dataclasses
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

ROOT = pathlib.Path(__file__).resolve().parents[2]


@dataclasses.dataclass(frozen=True)
class Cost:
    """Of a command and all the processes that it waited for."""

    cpu: float
    wall: float
    #: The peak of the largest process.
    megabytes: float


@dataclasses.dataclass(frozen=True)
class Figure:
    name: str
    value: float
    #: What the value counts, as it reads after it: "x sgemm", "s", "MB".
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    #: The measurements that it comes from: "0.21 s against 0.026 s".
    detail: str = ""

    def is_missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        bounds = {"<=": self.at_most, ">=": self.at_least}
        target = " ".join(f"{sign} {rounded(bound)}" for sign, bound in bounds.items() if bound is not None)
        verdict = "MISSED" if self.is_missed() else "met" if target else ""
        value = f"{rounded(self.value):>6} {self.unit}"
        return f"{self.name:<44} {value:<20} {target:<8} {verdict:<6} {self.detail}".rstrip()


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def slowdown(name: str, ours: float, theirs: float, yardstick: str, at_most: float | None) -> Figure:
    """How many times as long as the yardstick tilegauge takes."""
    detail = f"{rounded(ours)} s against {rounded(theirs)} s"
    return Figure(name, ours / theirs, f"x {yardstick}", at_most=at_most, detail=detail)


def cost_of(command: Sequence[str | pathlib.Path], folder: pathlib.Path, runs: int = 1) -> Cost:
    """The least that a command costs in some runs, since noise only adds. It must find nothing wrong."""

    def once() -> tuple[float, float, float]:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            errors = process.stderr.read() if process.stderr else ""
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0 or errors:
            sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{errors}")
        return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6

    cpus, walls, peaks = zip(*(once() for _ in range(runs)), strict=True)
    return Cost(min(cpus), min(walls), min(peaks))


def cpu_seconds(command: Sequence[str | pathlib.Path], folder: pathlib.Path) -> float:
    return cost_of(command, folder).cpu


@contextlib.contextmanager
def scratch(files: Mapping[str, object]) -> Iterator[pathlib.Path]:
    """A temporary folder with these files. What is not text is written as JSON."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        for file, contents in files.items():
            (folder / file).write_text(contents if isinstance(contents, str) else json.dumps(contents))
        yield folder


def sgemm_seconds(m: int, n: int, k: int) -> float:
    """The least CPU time that one thread of OpenBLAS takes for a product of this size."""
    row_major, not_transposed = 101, 111
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sgemm = ctypes.CDLL("libopenblas.so.0").cblas_sgemm
    matrices = [array.array("f", [0.5]) * size for size in (m * k, k * n, m * n)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)

    def once() -> float:
        start = time.process_time()
        sgemm(row_major, not_transposed, not_transposed, m, n, k, one, a, k, b, n, zero, c, n)
        return time.process_time() - start

    return min(once() for _ in range(5 if m * n * k <= 2**30 else 2))


def show(figures: Iterable[Figure]) -> list[Figure]:
    """Prints each as soon as it is measured."""
    shown = []
    for figure in figures:
        print(figure, flush=True)
        shown.append(figure)
    return shown


def main(figures: Callable[[pathlib.Path], Iterable[Figure]], description: str | None) -> None:
    """The command line of a script that has no options of its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tilegauge", type=pathlib.Path)
    show(figures(parser.parse_args().tilegauge.resolve()))
