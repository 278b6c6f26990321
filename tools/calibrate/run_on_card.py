#!/usr/bin/env python3
"""Runs PTX workloads on the first GPU, and records values, times and register counts.

It needs the CUDA driver and nothing else. A workload that deadlocks hangs the card: `tilegauge run` it first.
"""

import argparse
import json
import statistics
import struct
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cuda_driver import Card, DriverError, Kernel
from ptx_workload import Workload, WorkloadError, unpack, write_npy

# Larger buffers are left out of the record; --out has them.
MOST_RECORDED_BYTES = 32
# From the fourth on, what a workload that `tilegauge check` would refuse can raise.
FAILURES = (
    DriverError,
    WorkloadError,
    OSError,
    AttributeError,
    LookupError,
    OverflowError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


class Stopwatch:
    def __init__(self, card: Card, repeats: int) -> None:
        self._card = card
        self._repeats = repeats
        module = card.load(Path(__file__).with_name("harness.ptx").read_bytes())
        size = 4 * card.properties()["l2_bytes"]
        self._scratch = card.allocate(size)
        scratch = [struct.pack("<Q", self._scratch)]
        self._nothing = Kernel(card.function(module, "nothing"), [1], [1], 0, [])
        self._pause = Kernel(card.function(module, "pause"), [1], [1], 0, scratch)
        self._evict = Kernel(card.function(module, "evict"), [size // (256 * 32)], [256], 0, scratch)

    def time(self, groups: list[list[Kernel]], restore: Callable[[], None], cold: bool) -> list[float]:
        """The median microseconds between events around each group."""
        runs = []
        for _ in range(self._repeats):
            restore()
            if cold:
                self._card.launch(self._evict)
            self._card.launch(self._pause)
            marks = [self._card.mark()]
            for group in groups:
                for kernel in group:
                    self._card.launch(kernel)
                marks.append(self._card.mark())
            runs.append(self._card.microseconds(marks))
        return [round(statistics.median(spans), 3) for spans in zip(*runs, strict=True)]

    def clock_mhz(self) -> int:
        """During the last pause."""
        cycles, nanoseconds = struct.unpack("<QQ", self._card.read(self._scratch, 16))
        return int(round(1000 * cycles / nanoseconds))

    def overheads(self) -> dict[str, float]:
        """What an empty kernel adds to a stream, and what the events add to a time."""
        one, many = (self.time([[self._nothing] * n], lambda: None, False)[0] for n in (1, 33))
        launch = (many - one) / 32
        return {"empty_kernel_us": round(launch, 3), "events_us": round(one - launch, 3)}


class Loaded:
    """A workload on the card, until `cleanup` closes."""

    def __init__(self, card: Card, workload: Workload, cleanup: ExitStack) -> None:
        self._card = card
        self._workload = workload
        self._addresses = {name: card.allocate(buffer.size) for name, buffer in workload.buffers.items()}
        self._originals = {name: card.allocate(buffer.size) for name, buffer in workload.buffers.items()}
        for name, buffer in workload.buffers.items():
            cleanup.callback(card.free, self._addresses[name])
            cleanup.callback(card.free, self._originals[name])
            card.write(self._originals[name], buffer.contents())
        self._modules = {name: card.load(text.encode()) for name, text in workload.programs.items()}
        for module in self._modules.values():
            cleanup.callback(card.unload, module)
        self._most_shared: dict[tuple[str, str], int] = {}
        self.kernels = [self._prepare(call) for call in workload.calls]

    def _prepare(self, call: dict[str, Any]) -> Kernel:
        module = self._modules[call["program"]]
        entry, arguments = self._workload.bind(call, self._addresses)
        function = self._card.function(module, entry)
        shared = call.get("shared_bytes", 0)
        if shared > self._most_shared.get((call["program"], entry), 0):
            self._most_shared[call["program"], entry] = shared
            self._card.allow_shared(function, shared)
        for symbol, source in call.get("symbols", {}).items():
            address, size = self._card.variable(module, symbol)
            self._card.write(address, self._workload.buffers[source].contents()[:size])
        return Kernel(function, call["grid"], call["block"], shared, arguments)

    def restore(self) -> None:
        for name, buffer in self._workload.buffers.items():
            self._card.copy(self._addresses[name], self._originals[name], buffer.size)

    def read(self, name: str) -> bytes:
        return self._card.read(self._addresses[name], self._workload.buffers[name].size)


def run(card: Card, stopwatch: Stopwatch, workload: Workload, out: Path | None) -> dict[str, Any]:
    record: dict[str, Any] = {}
    with ExitStack() as cleanup:
        loaded = Loaded(card, workload, cleanup)
        kernels, restore = loaded.kernels, loaded.restore
        restore()
        for kernel in kernels:
            card.launch(kernel)
        # Values are those of the first run, since nothing restores a module's variables.
        if out:
            out.mkdir(parents=True, exist_ok=True)
            for name, buffer in workload.buffers.items():
                write_npy(out / f"{name}.npy", buffer, loaded.read(name))

        record["registers"] = [card.registers(kernel.function) for kernel in kernels]
        record["warm_us"] = stopwatch.time([kernels], restore, cold=False)[0]
        if len(kernels) > 1:
            record["cold_calls_us"] = stopwatch.time([[kernel] for kernel in kernels], restore, cold=True)
        record["cold_us"] = stopwatch.time([kernels], restore, cold=True)[0]
        record["clock_mhz"] = stopwatch.clock_mhz()
        small = {name: b for name, b in workload.buffers.items() if b.size <= MOST_RECORDED_BYTES}
        record["values"] = {name: unpack(buffer.dtype, loaded.read(name)) for name, buffer in small.items()}
    return record


def name_of(path: Path) -> str:
    return path.resolve().parent.name if path.name == "workload.json" else path.stem


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+", type=Path)
    parser.add_argument("--json", type=Path, required=True, help="where to write the record")
    parser.add_argument("--out", type=Path, help="writes each buffer afterwards as OUT/WORKLOAD/NAME.npy")
    parser.add_argument("--repeats", type=int, default=9, choices=range(1, 1000), metavar="N")
    options = parser.parse_args()
    names = [name_of(path) for path in options.workloads]
    if len(set(names)) < len(names):
        parser.error(f"two workloads are called '{max(names, key=names.count)}'")

    try:
        card = Card()
        stopwatch = Stopwatch(card, options.repeats)
        header: dict[str, Any] = {"name": card.name(), **card.properties(), **stopwatch.overheads()}
    except DriverError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    rows = []
    for name, path in zip(names, options.workloads, strict=True):
        try:
            out = options.out / name if options.out else None
            rows.append(f"    {json.dumps(name)}: {json.dumps(run(card, stopwatch, Workload(path), out))}")
        except FAILURES as error:
            print(f"{path}: error: {type(error).__name__}: {error}", file=sys.stderr)
        body = ",\n".join(rows)
        options.json.write_text(f'{{\n  "card": {json.dumps(header)},\n  "workloads": {{\n{body}\n  }}\n}}\n')
    return 0 if len(rows) == len(names) else 2


if __name__ == "__main__":
    sys.exit(main())
