"""The runner of the manual's examples fails where it should."""

import os
import tempfile
import unittest
from pathlib import Path

import transcript
from markdown import ROOT
from run_pages import run_page

PROGRAMS = [Path(os.environ.get("TILEGAUGE_BIN", ROOT / "build/bin"))]


def console(*lines: str) -> str:
    return "\n".join(["```console", *lines, "```", ""])


class Matching(unittest.TestCase):
    def test_every_line_counts(self) -> None:
        self.assertTrue(transcript.matches(["a", "b"], ["a", "b"]))
        for real in ("a", "a b c", "a bc", "b a", ""):
            self.assertFalse(transcript.matches(["a", "b"], real.split()))
        self.assertFalse(transcript.matches([], ["a"]))

    def test_dots_stand_for_whole_lines_but_not_for_the_exit(self) -> None:
        self.assertTrue(transcript.matches(["...", "b", "..."], ["b"]))
        self.assertTrue(transcript.matches(["a", "...", "d"], ["a", "b", "", "d"]))
        self.assertFalse(transcript.matches(["a", "..."], ["ab"]))
        self.assertFalse(transcript.matches(["..."], ["a", "[exit 2]"]))

    def test_a_long_line_may_go_on_indented(self) -> None:
        self.assertTrue(transcript.matches(["a b", "  c"], ["a b c"]))
        self.assertFalse(transcript.matches(["a b", "c"], ["a b c"]))

    def test_an_update_keeps_what_was_left_out(self) -> None:
        real = ["head", "Time 12 us", "x", "y", "new end", "[exit 1]"]
        self.assertEqual(
            transcript.updated(["...", "Time 9 us", "...", "old end", "[exit 1]"], real),
            ["...", "Time 12 us", "...", "new end", "[exit 1]"],
        )


class Pages(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_text(self, text: str, name: str = "page.md", update: bool = False) -> str:
        page = self.folder / name
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text, encoding="utf-8")
        return "\n".join(run_page(page, PROGRAMS, update))

    def test_files_are_written_and_patched_in_order(self) -> None:
        file = '```text title="a.txt"\none\ntwo\n```\n'
        patch = '```diff title="a.txt"\n one\n-two\n+three\n```\n'
        self.assertEqual(self.run_text(file + patch + console("$ cat a.txt", "one", "three")), "")
        self.assertIn("0 times", self.run_text(file + patch + patch))

    def test_wrong_output_names_its_line(self) -> None:
        self.assertIn("page.md:2: $ echo a", self.run_text(console("$ echo a", "b")))

    def test_update_writes_the_output_in(self) -> None:
        self.run_text(console("$ echo a; false", "b", "c", "$ echo d"), update=True)
        self.assertEqual(
            (self.folder / "page.md").read_text(encoding="utf-8"),
            console("$ echo a; false", "a", "[exit 1]", "$ echo d", "d"),
        )

    def test_links_are_followed(self) -> None:
        self.assertEqual(self.run_text("## An `x`, too\n[a](#an-x-too) [b](page.md)\n"), "")
        self.assertIn("no such heading", self.run_text("[a](#gone)\n"))
        self.assertIn("no file", self.run_text("[a](gone.md)\n"))

    def test_whole_programs_and_workloads_are_read(self) -> None:
        self.assertIn("refuses", self.run_text("```mlir\nfunc.func @f() {\n  return %x : f32\n}\n```\n"))
        self.assertIn("progam", self.run_text('```json\n{\n  "progam": "a.ptx",\n  "calls": [{}]\n}\n```\n'))
        self.assertEqual(self.run_text('```json\n{\n  "program": "a.ptx",\n  "calls": [{}]\n}\n```\n'), "")

    def test_an_excerpt_is_held_against_its_file(self) -> None:
        excerpt = '```json title="configs/machines/host.json"\n{\n...\n%s\n```\n'
        self.assertEqual(self.run_text(excerpt % "}"), "")
        self.assertIn("does not have", self.run_text(excerpt % "]]"))

    def test_a_rule_needs_its_finding_and_a_cure_without_one(self) -> None:
        def page(example: str, cure: str) -> str:
            blocks = [console(f"$ echo '{line}'", line) for line in (example, cure)]
            return self.run_text("## Example\n{}## Cure\n{}".format(*blocks), "configs/rules/odd.md")

        self.assertEqual(page("a: error: b [odd]", "fine"), "")
        self.assertIn("where odd is needed", page("a: error: b [even]", "fine"))
        self.assertIn("the cure needs", page("a: error: b [odd]", "a: warning: b [even]"))


if __name__ == "__main__":
    unittest.main()
