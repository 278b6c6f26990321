#!/usr/bin/env python3
"""Uses the tilegauge under --prefix, or --build installed and then moved, from a folder of its own."""

import argparse
import json
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest


def run(*words, cwd, code=0):
    """A code of None stands for any failure."""
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True, check=False)
    text = done.stdout + done.stderr
    if (done.returncode == 0) if code is None else (done.returncode != code):
        raise AssertionError(f"exit {done.returncode} from {words}:\n{text}")
    return text


class Installed(unittest.TestCase):
    prefix = None

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tool = self.prefix / "bin/tilegauge"
        self.data = self.prefix / "share/tilegauge"

    def run_here(self, *words, code=0):
        return run(*words, cwd=self.folder, code=code)

    def example(self, name):
        return pathlib.Path(self.run_here(self.tool, "examples", name).strip())

    def configure(self, source, code=0):
        return self.run_here(
            "cmake", "-S", source, "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}", code=code
        )

    def project(self, body):
        head = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nfind_package(tilegauge REQUIRED)\n"
        (self.folder / "CMakeLists.txt").write_text(f"{head}enable_testing()\n{body}\n")

    def test_the_demo_runs(self):
        self.assertEqual(self.example("mlp"), self.data / "configs/examples/mlp")
        self.assertIn(
            "match the host reference", self.run_here(self.tool, "run", self.example("mlp") / "workload.json")
        )

    def test_a_link_to_the_program_finds_the_files(self):
        (self.folder / "link").symlink_to(self.tool)
        self.assertIn(str(self.data / "configs/schemas"), self.run_here("./link", "examples"))

    def test_an_installed_machine_file_is_the_built_in_machine(self):
        def parameters(name):
            return json.loads(self.run_here(self.tool, "machines", name, "--json", "-"))["parameters"]

        self.assertEqual(parameters(self.data / "configs/machines/h200.json"), parameters("h200"))

    def test_opt_knows_our_dialects(self):
        self.assertIn(
            "aie.device", self.run_here(f"{self.tool}-opt", self.example("aie-hang") / "pairs.mlir")
        )

    def test_a_program_embeds_the_library(self):
        self.configure(self.example("embed"))
        self.run_here("cmake", "--build", "out")
        source = self.example("equiv") / "source.mlir"
        text = self.run_here("out/best-machine", source, "h100", "npu2", "gc200")
        for machine, cycles in re.findall(r"(\w+): (\d+) cycles", text):
            report = self.run_here(self.tool, "run", source, "--machine", machine, "--json", "-")
            self.assertEqual(json.loads(report)["cycles"], int(cycles))
        self.assertEqual(text.count("cycles"), 3)
        self.assertIn(
            "data-race",
            self.run_here("out/best-machine", self.example("race") / "workload.json", "a100", code=1),
        )
        self.assertIn("0 tests failed out of 1", self.run_here("ctest", "--test-dir", "out"))

    def test_a_wrong_program_fails_its_ctest_test(self):
        self.project(f'tilegauge_add_test(NAME race WORKLOAD "{self.example("race")}/workload.json")')
        self.configure(".")
        self.assertIn(
            "[data-race]", self.run_here("ctest", "--test-dir", "out", "--output-on-failure", code=None)
        )

    def test_a_ctest_test_holds_a_baseline(self):
        def write_program(size):
            kind = f"tensor<{size}xf32>"
            body = f"%y = math.exp %x : {kind}\nreturn %y : {kind}"
            (self.folder / "an exp.mlir").write_text(f"func.func @f(%x: {kind}) -> {kind} {{\n{body}\n}}")

        gate = "BASELINE exp.json MAX_REGRESSION 2%"
        self.project(
            f'tilegauge_add_test(NAME exp WORKLOAD "an exp.mlir" COMMAND estimate MACHINE npu1 {gate})'
        )
        self.configure(".")
        ctest = ["ctest", "--test-dir", "out", "--output-on-failure"]
        write_program(1024)
        self.assertIn("exp.json", self.run_here(*ctest, code=None))
        self.run_here("cmake", "--build", "out", "--target", "tilegauge-update-baselines")
        self.run_here(*ctest)
        write_program(65536)
        self.assertIn("[regression]", self.run_here(*ctest, code=None))

    def test_a_misspelt_argument_stops_the_configuration(self):
        self.project("tilegauge_add_test(NAME a WORKLOAD a.json MACHIN a100)")
        self.assertIn("does not know: MACHIN", self.configure(".", code=None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--prefix", type=pathlib.Path)
    where.add_argument("--build", type=pathlib.Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Installed.prefix = (given.prefix or pathlib.Path(scratch, "moved here")).resolve()
        if given.build:
            run("cmake", "--install", given.build.resolve(), "--prefix", f"{scratch}/first", cwd=scratch)
            pathlib.Path(scratch, "first").rename(Installed.prefix)
        unittest.main(argv=sys.argv[:1])


if __name__ == "__main__":
    main()
