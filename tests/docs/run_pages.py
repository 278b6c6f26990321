#!/usr/bin/env python3
"""Runs the examples of Markdown pages, each page from top to bottom in a scratch folder of its own.

What it does with a fence:
  console                    runs each command with bash, and compares the output
  diff title="FILE"          applies it to that file
  any other, title="FILE"    writes it out; or, for a file of the repository, checks that it is an excerpt
  json or mlir, untitled     has tilegauge read it, if it is whole

Links are followed too. A page of configs/rules must give its rule in its example, and none after its cure.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import transcript
from markdown import ROOT, Fence, Page

SECONDS_FOR_A_COMMAND = 240


class PageRun:
    def __init__(self, page: Page, folder: Path, programs: list[Path]) -> None:
        self.page = page
        self.folder = folder
        self.failures: list[str] = []
        self.mended = [[line] for line in page.lines]
        self.printed: dict[str, list[list[str]]] = {}
        """By section, the output of each command."""
        path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
        self.environment = {**os.environ, "PATH": path, "LC_ALL": "C.UTF-8"}
        shutil.copytree(ROOT / "configs", folder / "configs")
        for name in ("tools", "tests"):
            (folder / name).symlink_to(ROOT / name)
        (folder / "build").mkdir()
        (folder / "build/bin").symlink_to(programs[0])

    def fail(self, index: int, message: str) -> None:
        self.failures.append(f"{self.page.path}:{index + 1}: {message}")

    def shell(self, script: str, stdin: str = "") -> list[str]:
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self.environment,
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS_FOR_A_COMMAND,
            check=False,
        )
        return transcript.lines_of(done.stdout.decode(errors="replace"), done.returncode)

    def run(self, update: bool) -> None:
        for index, message in self.page.broken_links():
            self.fail(index, message)
        for fence in self.page.fences:
            if fence.language == "console":
                self.run_console(fence, update)
            elif fence.title is None:
                self.read_if_whole(fence)
            elif fence.language == "diff":
                self.patch(fence, self.folder / fence.title)
            elif "/" in fence.title and (ROOT / fence.title).is_file():
                self.compare_excerpt(fence, ROOT / fence.title)
            else:
                (self.folder / fence.title).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / fence.title).write_text(fence.text, encoding="utf-8")
        if self.page.path.parent.parts[-2:] == ("configs", "rules"):
            self.judge_rule(self.page.path.stem)

    def run_console(self, fence: Fence, update: bool) -> None:
        for command in transcript.read_commands(fence.lines):
            real = self.shell(command.script)
            self.printed.setdefault(fence.section, []).append(real)
            if transcript.matches(command.shown, real):
                continue
            better = transcript.updated(command.shown, real)
            last_typed = fence.start + command.start + len(command.typed) - 1
            if update:
                self.mended[last_typed] += better
                self.mended[last_typed + 1 : last_typed + 1 + len(command.shown)] = [
                    [] for _ in command.shown
                ]
            else:
                changes = difflib.unified_diff(
                    command.shown, better, "the page", "what it prints", lineterm=""
                )
                self.fail(fence.start + command.start, "\n".join([*command.typed, *changes]))

    def patch(self, fence: Fence, file: Path) -> None:
        """Hunks are parted by `@@`, and need no line numbers."""
        text = "\n" + file.read_text(encoding="utf-8")
        for hunk in re.split(r"^@@.*\n", fence.text, flags=re.MULTILINE):
            lines = hunk.splitlines()
            old, new = (
                "".join("\n" + line[1:] for line in lines if line[:1] != sign) + "\n" for sign in "+-"
            )
            if text.count(old) != 1:
                self.fail(
                    fence.start, f"{fence.title} has these lines {text.count(old)} times, not once:{old}"
                )
            text = text.replace(old, new)
        file.write_text(text[1:], encoding="utf-8")

    def compare_excerpt(self, fence: Fence, file: Path) -> None:
        shown = [transcript.ANY_LINES, *(line.strip() for line in fence.lines), transcript.ANY_LINES]
        if not transcript.matches(
            shown, [line.strip() for line in file.read_text(encoding="utf-8").splitlines()]
        ):
            self.fail(fence.start, f"{fence.title} does not have these lines")

    def read_if_whole(self, fence: Fence) -> None:
        code = re.sub(r"^\s*//.*\n", "", fence.text, flags=re.MULTILINE).strip()
        if "..." in code or not code.endswith("}"):
            return
        if fence.language == "mlir" and re.match(r"(#|!|module|func\.func|gpu\.module|aie\.device)", code):
            said = self.shell("tilegauge-opt -o /dev/null", fence.text)
        elif fence.language in ("json", "jsonc") and code.startswith("{"):
            said = self.read_json(fence.text)
        else:
            return
        if transcript.exit_of(said):
            self.fail(fence.start, "\n".join(["tilegauge refuses this:", *said]))

    def read_json(self, text: str) -> list[str]:
        """Up to the first file that it names and that is not there."""
        if re.search(r'"(extends|family)":', text) and '"parameters":' in text:
            command = "machines"
        elif re.search(r'^\{?\s{0,2}"calls":', text, flags=re.MULTILINE) and '"findings":' not in text:
            command = "check"
        else:
            return []
        (self.folder / "shown.json").write_text(text, encoding="utf-8")
        said = self.shell(f"tilegauge {command} shown.json")
        return [] if "No such file" in said[0] else said

    def judge_rule(self, rule: str) -> None:
        def findings(section: str) -> set[str]:
            text = "\n".join(line for output in self.printed.get(section, []) for line in output)
            return set(re.findall(r"(?:error|warning): .* \[([\w.-]+)\]$", text, flags=re.MULTILINE))

        if rule not in findings("Example"):
            self.fail(0, f"the example gives {sorted(findings('Example'))} where {rule} is needed")
        cured = self.printed.get("Cure", [])
        if not cured or findings("Cure") or any(map(transcript.exit_of, cured)):
            self.fail(0, "the cure needs commands that end with 0 and give no finding")


def run_page(path: Path, programs: list[Path], update: bool = False) -> list[str]:
    """Returns the failures."""
    with tempfile.TemporaryDirectory(prefix="tilegauge-docs-") as folder:
        run = PageRun(Page(path), Path(folder), programs)
        run.run(update)
    lines = [line for group in run.mended for line in group]
    if lines != run.page.lines:
        path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return run.failures


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the folder that has tilegauge")
    parser.add_argument(
        "--llvm", type=Path, default=Path("/usr/lib/llvm-22/bin"), help="the one that has FileCheck"
    )
    parser.add_argument("--update", action="store_true", help="write what the commands print into the pages")
    given = parser.parse_args()
    programs = [given.bin.resolve(), given.llvm]
    failures = [
        failure for page in given.pages for failure in run_page(page.resolve(), programs, given.update)
    ]
    print(*failures, sep="\n\n")
    if failures:
        print("\nWhere the new output is right, tests/docs/run_pages.py --update PAGE writes it in.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
