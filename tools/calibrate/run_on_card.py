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


def run(card: Card, stopwatch: Stopwatch, workload: Workload, out: Path | None) -> dict[str, Any]:
    with ExitStack() as cleanup:

        def allocate(size: int) -> int:
            address = card.allocate(size)
            cleanup.callback(card.free, address)
            return address

        addresses, copies = {}, []
        for name, buffer in workload.buffers.items():
            addresses[name] = allocate(buffer.size)
            copies.append((addresses[name], allocate(buffer.size), buffer.size))
            card.write(copies[-1][1], buffer.contents())

        def load() -> list[Kernel]:
            modules = {name: card.load(text.encode()) for name, text in workload.programs.items()}
            for module in modules.values():
                cleanup.callback(card.unload, module)
            kernels = []
            for call in workload.calls:
                entry, arguments = workload.bind(call, addresses)
                function = card.function(modules[call["program"]], entry)
                shared = call.get("shared_bytes", 0)
                card.allow_shared(function, max(c.get("shared_bytes", 0) for c in workload.calls if c.get("entry") == call.get("entry")))
                for symbol, source in call.get("symbols", {}).items():
                    address, size = card.variable(modules[call["program"]], symbol)
                    card.write(address, workload.buffers[source].contents()[:size])
                kernels.append(Kernel(function, call["grid"], call["block"], shared, arguments))
            return kernels

        def restore() -> None:
            for target, source, size in copies:
                card.copy(target, source, size)

        kernels = load()
        restore()
        for kernel in kernels:
            card.launch(kernel)
        # Values are those of the first run, since nothing restores a module's variables.
        for name, buffer in workload.buffers.items() if out else []:
            write_npy(Path(str(out), f"{name}.npy"), buffer, card.read(addresses[name], buffer.size))

        record: dict[str, Any] = {"registers": [card.registers(kernel.function) for kernel in kernels]}
        record["warm_us"] = stopwatch.time([kernels], restore, cold=False)[0]
        if len(kernels) > 1:
            record["cold_calls_us"] = stopwatch.time([[kernel] for kernel in kernels], restore, cold=True)
        record["cold_us"] = stopwatch.time([kernels], restore, cold=True)[0]
        record["clock_mhz"] = stopwatch.clock_mhz()
        small = {name: b for name, b in workload.buffers.items() if b.size <= MOST_RECORDED_BYTES}
        record["values"] = {name: unpack(b.dtype, card.read(addresses[name], b.size)) for name, b in small.items()}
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
        header = {"name": card.name(), **card.properties(), **stopwatch.overheads()}
    except DriverError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2

    rows = []
    for name, path in zip(names, options.workloads, strict=True):
        try:
            out = options.out / name if options.out else None
            if out:
                out.mkdir(parents=True, exist_ok=True)
            rows.append(f"    {json.dumps(name)}: {json.dumps(run(card, stopwatch, Workload(path), out))}")
        except (DriverError, WorkloadError, OSError, LookupError, ValueError, TypeError, SyntaxError, struct.error) as error:
            print(f"{path}: error: {type(error).__name__}: {error}", file=sys.stderr)
        body = ",\n".join(rows)
        options.json.write_text(f'{{\n  "card": {json.dumps(header)},\n  "workloads": {{\n{body}\n  }}\n}}\n')
    return 0 if len(rows) == len(names) else 2


if __name__ == "__main__":
    sys.exit(main())
