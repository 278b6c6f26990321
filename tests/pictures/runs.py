"""What the tests of the trace and of the page share. Their argument is the path of tilegauge."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

INPUTS = pathlib.Path(__file__).resolve().parent / "Inputs"
EXAMPLES = INPUTS.parents[2] / "configs" / "examples"
TOOL = pathlib.Path(sys.argv[1]).resolve()

FAMILIES = {
    "gpu": ["run", f"{EXAMPLES}/dot/workload.json"],
    "aie": ["run", f"{EXAMPLES}/mlp/workload.json", "--machine=npu1", "--no-reference"],
    "ipu": ["run", f"{EXAMPLES}/mlp/workload.json", "--machine=gc200", "--no-reference"],
}
DEADLOCKS = {
    "gpu-deadlock": ["run", f"{INPUTS}/crossed.json"],
    "aie-deadlock": ["run", f"{EXAMPLES}/aie-hang/pairs.mlir"],
}

MARKUP = "\"'><img src=x>&amp;"


def tilegauge(*words: str, exit_code: int = 0, stdin: str = "") -> str:
    """Returns what it said on standard error."""
    done = subprocess.run([TOOL, *words], input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == exit_code, f"exit {done.returncode} of {words}: {done.stderr}"
    return done.stderr


def run_with_odd_names(*words: str) -> None:
    """A kernel whose paths and source text hold markup, a control character and a byte that is not UTF-8."""
    pathlib.Path(os.fsdecode(b"<img src='x'>\xff.cu")).write_bytes(
        (f"// {MARKUP}".encode() + b"\x1b\xff\n") * 20
    )
    ptx = (EXAMPLES / "race/smooth.ptx").read_text().replace("smooth.cu", "<img src='x'>\\377.cu")
    pathlib.Path(f"{MARKUP}.ptx").write_text(ptx)
    workload = (
        (EXAMPLES / "race/workload.json").read_text().replace('"smooth.ptx"', json.dumps(f"{MARKUP}.ptx"))
    )
    pathlib.Path(f"{MARKUP}.json").write_text(workload)
    tilegauge("run", f"{MARKUP}.json", *words, exit_code=1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
