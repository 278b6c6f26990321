"""The little of Markdown that the tests of the manual need: fences, headings and links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Fence:
    language: str
    title: str | None
    """The file that it holds."""
    start: int
    """The index of its first line among the page's."""
    lines: list[str]
    section: str

    @property
    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = path.read_text(encoding="utf-8").splitlines()
        self.fences: list[Fence] = []
        self.prose: list[tuple[int, str]] = []
        self.anchors: set[str] = set()
        section, inside = "", False
        for index, line in enumerate(self.lines):
            if opening := re.fullmatch(r'```([\w+]*)(?: title="([^"]+)")?', line):
                inside = not inside
                if inside:
                    self.fences.append(Fence(opening[1], opening[2], index + 1, [], section))
            elif line.startswith("```"):
                raise ValueError(f"{path}:{index + 1}: a fence takes only a language and a title")
            elif inside:
                self.fences[-1].lines.append(line)
            else:
                self.prose.append((index, line))
                if heading := re.fullmatch(r"#+ (.*)", line):
                    section = heading[1]
                    self.anchors.add(re.sub(r"[^\w\- ]", "", section.lower()).replace(" ", "-"))
        if inside:
            raise ValueError(f"{path}:{self.fences[-1].start}: the fence is never closed")

    def broken_links(self) -> Iterator[tuple[int, str]]:
        for index, line in self.prose:
            for link in re.findall(r"\]\(([^)\s:]+)\)", re.sub(r"`[^`]*`", "", line)):
                name, _, anchor = link.partition("#")
                target = self.path.parent / name if name else self.path
                if not target.exists():
                    yield index, f"the link to {link} finds no file"
                elif anchor and target.suffix == ".md" and anchor not in Page(target).anchors:
                    yield index, f"the link to {link} finds no such heading"
