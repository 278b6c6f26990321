#!/usr/bin/env python3
"""Times kernels in tilegauge and in one thread of Oclgrind, each with its checks on.

Oclgrind runs a smaller size. Its time, less its start-up, is scaled by the work.
"""

import dataclasses
import json
import pathlib
from collections.abc import Callable, Iterator

import gpu_cases as cases
from measure import Figure, cost_of, main, rounded, scratch


@dataclasses.dataclass(frozen=True)
class Comparison:
    name: str
    launch: Callable[[int], cases.Launch]
    #: For tilegauge; for Oclgrind; and one that is nearly all start-up.
    sizes: tuple[int, int, int]
    #: The work grows as this power of the size.
    power: int = 1
    at_least: int = 100


COMPARISONS = [
    Comparison("tiled sgemm", cases.sgemm, (512, 64, 16), 3, at_least=300),
    Comparison("divergent: collatz", cases.collatz, (2**18, 2**11, 256)),
    Comparison("divergent: mandelbrot", cases.mandelbrot, (1024, 64, 16), 2),
    Comparison("divergent: branches", cases.branches, (2**18, 2**12, 256)),
    Comparison("memory: triad", cases.triad, (2**22, 2**15, 256)),
    Comparison("memory: transpose", cases.transpose, (2048, 192, 32), 2),
    Comparison("memory: gather", cases.gather, (2**22, 2**15, 256)),
    Comparison("atomics: global histogram", cases.global_histogram, (2**22, 2**15, 256)),
    Comparison("atomics: shared histogram", cases.shared_histogram, (2**22, 2**16, 256)),
    Comparison("atomics: compaction", cases.compact, (2**22, 2**15, 256)),
]


def time_tilegauge(tool: pathlib.Path, launch: cases.Launch) -> float:
    with scratch({}) as folder:
        (folder / "workload.json").write_text(json.dumps(cases.workload(launch, folder)))
        return cost_of([tool, "run", "workload.json"], folder, runs=2).cpu


def time_oclgrind(launch: cases.Launch) -> float:
    source = (cases.HERE / f"{launch.source}.cl").read_text()
    with scratch({"kernel.cl": source, "kernel.sim": cases.simulator_file(launch)}) as folder:
        checks = ["--data-races", "--uninitialized"]
        return cost_of(["oclgrind-kernel", "--num-threads", "1", *checks, "kernel.sim"], folder).cpu


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for case in COMPARISONS:
        ours = time_tilegauge(tool, case.launch(case.sizes[0]))
        full, part, least = (size**case.power for size in case.sizes)
        for_part, for_least = (time_oclgrind(case.launch(size)) for size in case.sizes[1:])
        theirs = for_least + (for_part - for_least) * (full - least) / (part - least)
        detail = f"{rounded(ours)} s against {rounded(theirs)} s, from {rounded(for_part)} s"
        yield Figure(f"GPU {case.name}", theirs / ours, "x Oclgrind", at_least=case.at_least, detail=detail)


if __name__ == "__main__":
    main(figures, __doc__)
