#!/usr/bin/env python3
"""Reads the traces of whole runs as a viewer would."""

import collections
import itertools
import json
import pathlib
import signal
import subprocess
import unittest
from typing import Any

from runs import DEADLOCKS, EXAMPLES, FAMILIES, INPUTS, MARKUP, TOOL, main, run_with_odd_names, tilegauge

Event = dict[str, Any]


def read(path: str) -> Any:
    return json.loads(pathlib.Path(path).read_text(encoding="utf-8"))


class Trace(unittest.TestCase):
    def tracks(self) -> dict[tuple[str, str], list[Event]]:
        """The slices of t.json by group and track. All must be named, and none may overlap another."""
        events = read("t.json")["traceEvents"]
        names = {
            (e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M" and "name" in e["args"]
        }
        tracks = collections.defaultdict(list)
        for event in events:
            if event["ph"] == "X":
                tracks[names[event["pid"], 0], names[event["pid"], event["tid"]]].append(event)
        for name, slices in tracks.items():
            self.assertTrue(all(a["ts"] + a["dur"] <= b["ts"] for a, b in itertools.pairwise(slices)), name)
        return tracks

    def groups(self) -> set[str]:
        return {group for group, _ in self.tracks() if group.startswith(("SM", "tile"))}

    def slices(self) -> list[Event]:
        return [event for slices in self.tracks().values() for event in slices]

    def notes(self) -> list[str]:
        return [event["name"] for event in read("t.json")["traceEvents"] if event["ph"] == "i"]

    def test_covers_the_run_and_changes_no_result(self) -> None:
        for family, words in FAMILIES.items():
            with self.subTest(family):
                tilegauge(*words, "--json=plain.json")
                self.assertEqual(tilegauge(*words, "--json=r.json", "--trace=t.json", "--html=p.html"), "")
                report = read("r.json")
                self.assertEqual(report, read("plain.json"))
                slices = self.slices()
                self.assertEqual(
                    max(e["args"]["cycle"] + e["args"]["cycles"] for e in slices), report["cycles"]
                )
                self.assertAlmostEqual(
                    max(e["ts"] + e["dur"] for e in slices), report["seconds"] * 1e6, delta=0.001
                )
                self.assertGreater(len(self.groups()), 1)
                self.assertTrue(any("source" in event["args"] for event in slices))

    def test_keeps_to_tiles_and_cycles(self) -> None:
        chosen = {
            "gpu": ("0,2-3", {"SM 0", "SM 2", "SM 3"}),
            "aie": ("0:2", {"tile (0, 2)"}),
            "ipu": ("7", {"tile 7"}),
        }
        for family, (tiles, groups) in chosen.items():
            with self.subTest(family):
                tilegauge(*FAMILIES[family], "--json=plain.json")
                begin = read("plain.json")["cycles"] * 3 // 4
                selection = [f"--trace-tiles={tiles}", f"--trace-cycles={begin}:"]
                tilegauge(*FAMILIES[family], "--json=r.json", "--trace=t.json", *selection)
                self.assertEqual(read("r.json"), read("plain.json"))
                self.assertEqual(self.groups(), groups)
                self.assertEqual(min(event["args"]["cycle"] for event in self.slices()), begin)

    def test_tells_of_a_selection_that_matches_nothing(self) -> None:
        said = tilegauge(*FAMILIES["gpu"], "--trace=t.json", "--trace-tiles=999")
        self.assertIn("t.json: warning: '999' matches no tile", said)
        self.assertEqual((self.groups(), self.notes()), (set(), ["warning"]))

    def test_refuses_bad_options_before_the_run(self) -> None:
        for options, message in [
            (["--trace-tiles=1"], "needs --trace or --html"),
            (["--trace=new.json", "--trace-cycles=9"], "--trace-cycles: '9' where FROM:TO is needed"),
            (["--trace=."], "cannot write"),
        ]:
            self.assertIn(message, tilegauge(*FAMILIES["gpu"], *options, exit_code=2))
        self.assertFalse(pathlib.Path("new.json").exists())

    def test_names_the_users_files_and_not_the_compilers(self) -> None:
        tilegauge(
            "run", f"{EXAMPLES}/fusion/workload.json", "--trace=t.json", "--trace-tiles=0", "--no-reference"
        )
        files = {
            event["args"]["source"].split(":")[0] for event in self.slices() if "source" in event["args"]
        }
        self.assertEqual(files, {f"{EXAMPLES}/fusion/kernels.mlir"})

    def test_is_whole_after_a_deadlock(self) -> None:
        for name, words in DEADLOCKS.items():
            with self.subTest(name):
                tilegauge(*words, "--trace=t.json", exit_code=1)
                self.assertTrue(self.groups())
                self.assertIn("deadlock", self.notes())

    def test_is_whole_after_a_fault(self) -> None:
        tilegauge("run", f"{INPUTS}/stray.json", "--trace=t.json", exit_code=1)
        self.assertTrue(self.slices())
        self.assertEqual(self.notes(), ["out-of-bounds"])

    def test_is_whole_after_ctrl_c_and_untouched_by_a_kill(self) -> None:
        def stop_with(number: int) -> None:
            command = [str(TOOL), "run", f"{INPUTS}/endless.json", "--trace=t.json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
                assert process.stderr is not None
                self.assertEqual(process.stderr.readline(), b"started\n")
                process.send_signal(number)
                process.communicate()

        stop_with(signal.SIGINT)
        self.assertEqual((self.groups(), self.notes()), ({"SM 0"}, ["interrupted"]))
        before = read("t.json"), sorted(pathlib.Path().iterdir())
        stop_with(signal.SIGKILL)
        self.assertEqual((read("t.json"), sorted(pathlib.Path().iterdir())), before)

    def test_goes_to_standard_output_alone(self) -> None:
        tilegauge(*FAMILIES["ipu"], "--trace=t.json")
        done = subprocess.run([str(TOOL), *FAMILIES["ipu"], "--trace", "-"], capture_output=True, check=True)
        self.assertEqual(done.stdout, pathlib.Path("t.json").read_bytes())

    def test_names_stay_text(self) -> None:
        run_with_odd_names("--trace=t.json")
        files = {
            event["args"]["source"].split(":")[0] for event in self.slices() if "source" in event["args"]
        }
        self.assertIn("<img src='x'>\\xff.cu", files)
        self.assertIn((f"run {MARKUP}.json on h100", "calls"), self.tracks())


if __name__ == "__main__":
    main()
