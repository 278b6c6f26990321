#!/usr/bin/env python3
"""Compiles and runs a BERT-base layer and a ResNet-50 block on each family, held against the host."""

import argparse
import pathlib
from collections.abc import Callable, Iterator

from exported_networks import bert, resnet
from measure import ROOT, Figure, cost_of, scratch, show

MACHINES = ("h100", "npu2", "gc200")
SECONDS = 60


def on_each_family(tool: pathlib.Path, name: str, folder: pathlib.Path) -> Iterator[Figure]:
    for machine in MACHINES:
        cost = cost_of([tool, "run", "workload.json", "--machine", machine], folder)
        yield Figure(
            f"{name} on {machine}", cost.cpu, "s", at_most=SECONDS, detail=f"{cost.megabytes:.0f} MB"
        )


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    yield from on_each_family(tool, "BERT-base layer", ROOT / "configs/examples/bert-layer")
    yield from on_each_family(tool, "ResNet-50 block", ROOT / "configs/examples/resnet-block")


def exported(tool: pathlib.Path) -> Iterator[Figure]:
    forms: dict[str, Callable[[], dict[str, object]]] = {
        "BERT, f32 constants,": lambda: bert("f32", holds_weights=True),
        "BERT, bf16 arguments,": lambda: bert("bf16", holds_weights=False),
        "ResNet, f32 constants,": lambda: resnet("f32", holds_weights=True),
        "ResNet, bf16 arguments, stride 2,": lambda: resnet("bf16", holds_weights=False, stride=2),
        "ResNet, i8 constants, stride 2,": lambda: resnet("i8", holds_weights=True, stride=2),
    }
    for name, files in forms.items():
        with scratch(files()) as folder:
            yield from on_each_family(tool, name, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge", type=pathlib.Path)
    parser.add_argument(
        "--exported", action="store_true", help="five forms that exporters give, not the examples"
    )
    options = parser.parse_args()
    show((exported if options.exported else figures)(options.tilegauge.resolve()))
