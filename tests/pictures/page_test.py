#!/usr/bin/env python3
"""Lays out the pages of whole runs in headless Chromium, wide and narrow. Exits 77 where that is missing."""

import html
import json
import pathlib
import re
import shutil
import subprocess
import sys
import unittest
from typing import Any

from runs import DEADLOCKS, EXAMPLES, FAMILIES, INPUTS, MARKUP, main, run_with_odd_names, tilegauge

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WIDTHS = (1200, 380)
PICTURES = {"stalls", "roofline", "timeline", "tiles", "lines", "calls"}

PASSING = FAMILIES | {
    "estimate": ["estimate", f"{EXAMPLES}/mlp/workload.json"],
    "host": ["run", f"{EXAMPLES}/equiv/source.mlir", "--machine=host"],
    "equiv": ["equiv", f"{EXAMPLES}/equiv/source.mlir", f"{EXAMPLES}/equiv/design.mlir"],
}
FAILING = DEADLOCKS | {
    "aie-cycle": ["check", "cycle.mlir"],
    "too-large": ["run", f"{INPUTS}/too_large.mlir", "--machine=gc200"],
    "check": ["check", f"{EXAMPLES}/aie-hang/pairs.mlir", f"{EXAMPLES}/dot/workload.json"],
}


def measure(names: list[str]) -> Any:
    """What measure.js finds on each page, by name and width."""
    script = (INPUTS.parent / "measure.js").read_text()
    frames = []
    for name in names:
        page = html.escape(pathlib.Path(f"{name}.html").read_text(encoding="utf-8"))
        frames += [
            f'<iframe id="{name} {width}" width="{width}" srcdoc="{page}"></iframe>' for width in WIDTHS
        ]
    harness = pathlib.Path("harness.html").resolve()
    harness.write_text(
        f'<!DOCTYPE html><meta charset="utf-8"><script>{script}</script>{"".join(frames)}', "utf-8"
    )
    # The sandbox cannot start as root or in most containers. No name resolves, so nothing is fetched.
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--user-data-dir=profile",
    ]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    done = subprocess.run([str(CHROMIUM), *flags, harness.as_uri()], capture_output=True, check=True)
    body = re.search(r"<body>(\{.*\})\s*</body>", done.stdout.decode(), re.DOTALL)
    assert body, done.stderr.decode()
    return json.loads(html.unescape(body[1]))


class Page(unittest.TestCase):
    pages: dict[str, Any]

    @classmethod
    def setUpClass(cls) -> None:
        broadcast = INPUTS.parents[1] / "lit/aie-reports/shallow_broadcast.mlir"
        pathlib.Path("cycle.mlir").write_text(broadcast.read_text().replace("DEPTH", "2"))
        for name, words in (PASSING | FAILING).items():
            tilegauge(*words, f"--html={name}.html", exit_code=0 if name in PASSING else 1)
        run_with_odd_names("--html=odd.html")
        cls.pages = measure([*PASSING, *FAILING, "odd"])

    def both(self, name: str) -> list[Any]:
        return [self.pages[f"{name} {width}"] for width in WIDTHS]

    def test_each_gives_its_verdict_fits_its_window_and_needs_no_other_file(self) -> None:
        for key, page in self.pages.items():
            with self.subTest(key):
                self.assertRegex(
                    page["verdict"], "^No errors" if key.split()[0] in PASSING else "^Failed with"
                )
                self.assertEqual(page["overflow"], 0)
                self.assertEqual(page["links"], [f"#{section}" for section in page["sections"]])
                self.assertFalse({"script", "img", "link", "iframe"} & set(page["tags"]))

    def test_each_family_has_every_picture(self) -> None:
        for name, tiles in {"gpu": 132, "aie": 24, "ipu": 1472, "estimate": 1}.items():
            for page in self.both(name):
                with self.subTest(name):
                    self.assertLessEqual(PICTURES, set(page["sections"]))
                    self.assertGreaterEqual(page["cells"], tiles)
                    self.assertGreater(page["strips"], 4)
                    self.assertEqual(set(page["dots"]), {True})

    def test_what_has_no_time_has_no_pictures_of_it(self) -> None:
        for name, section in {"host": "details", "equiv": "equivalence", "check": "not-checked"}.items():
            self.assertEqual((PICTURES | {section}) & set(self.both(name)[0]["sections"]), {section})

    def test_the_arrows_of_a_deadlock_join_the_right_boxes(self) -> None:
        lines = {
            "gpu-deadlock": "bar.sync 1, 64;",
            "aie-deadlock": "acquire @blocks",
            "aie-cycle": "acquire @partial",
        }
        for name, source in lines.items():
            for page in self.both(name):
                self.assertGreater(len(page["arrows"]), 1, name)
                for said, drawn in page["arrows"]:
                    self.assertEqual(said, drawn)
                self.assertIn(source, page["text"])

    def test_an_ipu_out_of_memory_shows_the_tile(self) -> None:
        for page in self.both("too-large"):
            self.assertEqual(page["cellsThatOverflow"], 1)
            self.assertRegex(page["text"], r"tile 40 .* B too many")

    def test_names_stay_text(self) -> None:
        self.assertIn(f"// {MARKUP}\\x1b\\xff", self.both("odd")[0]["text"])

    def test_the_same_input_gives_the_same_bytes(self) -> None:
        for name, words in FAMILIES.items():
            tilegauge(*words, "--html=again.html")
            self.assertEqual(
                pathlib.Path("again.html").read_bytes(), pathlib.Path(f"{name}.html").read_bytes()
            )

    def test_shows_the_text_of_standard_input(self) -> None:
        program = (INPUTS / "too_large.mlir").read_text()
        tilegauge("check", "-", "--machine=gc200", "--html=piped.html", stdin=program, exit_code=1)
        self.assertIn("tile.fill 0.25", pathlib.Path("piped.html").read_text(encoding="utf-8"))

    def test_shows_no_text_from_a_path_that_a_program_names(self) -> None:
        private = pathlib.Path("private.cu").resolve()
        private.write_text("a private line\n" * 20)
        shutil.copytree(EXAMPLES / "race", "race")
        ptx = pathlib.Path("race/smooth.ptx")
        ptx.write_text(ptx.read_text().replace("smooth.cu", str(private)))
        tilegauge("run", "race/workload.json", "--html=race.html", exit_code=1)
        page = pathlib.Path("race.html").read_text(encoding="utf-8")
        self.assertIn("private.cu:7", page)
        self.assertNotIn("a private line", page)


if __name__ == "__main__":
    if CHROMIUM is None:
        print("skipped: Chromium is not installed")
        sys.exit(77)
    main()
