#!/usr/bin/env python3
"""Measures the figures of docs/performance.md, and prints each with its target."""

import argparse
import importlib
import pathlib
import re
import sys

from measure import show

HERE = pathlib.Path(__file__).resolve().parent


def benchmarks() -> list[str]:
    defines_figures = re.compile(r"^def figures\(", re.MULTILINE)
    return sorted(script.stem for script in HERE.glob("*.py") if defines_figures.search(script.read_text()))


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilegauge", type=pathlib.Path)
    parser.add_argument("names", nargs="*", metavar="name", help=f"all, or some of {', '.join(known)}")
    parser.add_argument("--strict", action="store_true", help="exit 1 if a target is missed")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]}; there are {', '.join(known)}")
    if not options.tilegauge.is_file():
        parser.error(f"there is no file {options.tilegauge}")

    figures = []
    for name in options.names or known:
        print(f"{name}:", flush=True)
        figures += show(importlib.import_module(name).figures(options.tilegauge.resolve()))
        print()
    targets = [figure for figure in figures if (figure.at_most, figure.at_least) != (None, None)]
    missed = sum(figure.is_missed() for figure in targets)
    print(f"{len(targets) - missed} of {len(targets)} targets met")
    sys.exit(1 if missed and options.strict else 0)


if __name__ == "__main__":
    main()
