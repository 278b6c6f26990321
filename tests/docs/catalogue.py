#!/usr/bin/env python3
"""Holds the pages of configs/rules against the rules in the sources, and docs/rules.md against the pages.

With --update, it writes the tables of docs/rules.md.
"""

import re
import sys
from collections.abc import Iterator

from markdown import ROOT

SOURCES = ("isa", "sim", "models", "compiler-bridge", "tools/driver", "tools/report", "tools/cli")
INDEX = ROOT / "docs/rules.md"
FIRST_TABLE = "## Rules of several families"
GROUPS = {"gpu": "## GPUs", "fusion": "## GPUs", "aie": "## AIE arrays", "ipu": "## IPUs"}
NAME = r'"([a-z][a-z0-9]*(?:[.-][a-z0-9]+)*)"'


def arguments(text: str, start: int) -> list[str]:
    """Those of the call or the braces that open just before `start`."""
    found, depth = [""], 0
    for token in re.compile(r"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])'|\w+|\S").finditer(text, start):
        depth += (token[0] in ("(", "{", "[")) - (token[0] in (")", "}", "]"))
        if depth < 0:
            break
        if token[0] == "," and depth == 0:
            found.append("")
        else:
            found[-1] += token[0] + " "
    return found


def read_sources() -> dict[str, str]:
    files = [
        file for folder in SOURCES for file in (ROOT / folder).rglob("*") if file.suffix in (".cpp", ".h")
    ]
    return {str(file.relative_to(ROOT)): file.read_text(encoding="utf-8") for file in files}


def rules_in(texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    """A name stands before a severity, is given to a `rule`, is passed for one, or opens a fault."""
    takers = {("Finding", 0)}
    for text in texts.values():
        for match in re.finditer(r"(\w+)\(([^(){};]*?)(?:string&?|string_view|char\*) rule\b", text):
            takers.add((match[1], match[2].count(",")))
    call = re.compile(rf"\b({'|'.join(name for name, _ in takers)})[({{]")
    for path, text in texts.items():
        spots = re.findall(r'(?:"[^"\n]*"\s*:\s*)?"[^"\n]*",\s*(?:[\w.()]+ \? )?Severity::', text)
        spots += re.findall(r"(?:\brule_?|Rule) = [^;,(\n]*", text)
        if "Fault" in text or ".require(" in text:
            spots += re.findall(r'\{("[^"\n]*"),\s*(?:where|toLocation|"[^"]* )', text)
        for match in call.finditer(text):
            given = arguments(text, match.end())
            # The last argument is a message.
            spots += [
                given[at].split("(")[0] for name, at in takers if name == match[1] and at < len(given) - 1
            ]
        yield from ((name, path) for spot in spots for name in re.findall(NAME, spot))


def tables() -> str:
    groups: dict[str, list[str]] = {title: [] for title in (FIRST_TABLE, *GROUPS.values())}
    for page in sorted((ROOT / "configs/rules").glob("*.md"), key=lambda page: page.stem):
        form = re.match(
            rf"# {re.escape(page.stem)}\n\n(.+)\n\n- Severity: (error|warning)\n- Machines: .+\n"
            r"- Stops the work: (?:yes|no|sometimes)\n- Details: (\[.+)\n\n(?:.+\n)+\n## Example\n",
            page.read_text(encoding="utf-8"),
        )
        if form is None:
            sys.exit(f"{page}: it does not start as the other pages do")
        link = f"[`{page.stem}`](../configs/rules/{page.name})"
        row = f"| {link} | {form[2]} | {form[1].removesuffix('.')} | {form[3].replace('../../docs/', '')} |\n"
        groups[GROUPS.get(page.stem.partition(".")[0], FIRST_TABLE)].append(row)
    head = "| Rule | Severity | Meaning | Details |\n|---|---|---|---|\n"
    return "\n".join(f"{title}\n\n{head}{''.join(rows)}" for title, rows in groups.items())


def main() -> int:
    pages = {page.stem for page in (ROOT / "configs/rules").glob("*.md")}
    emitted = dict(rules_in(read_sources()))
    failures = [
        f"{path}: the rule {name} needs a page configs/rules/{name}.md"
        for name, path in emitted.items()
        if name not in pages
    ]
    failures += [
        f"configs/rules/{name}.md: no source names this rule" for name in sorted(pages - set(emitted))
    ]
    index = INDEX.read_text(encoding="utf-8")
    wanted = index.partition(FIRST_TABLE)[0] + tables()
    if sys.argv[1:] == ["--update"]:
        INDEX.write_text(wanted, encoding="utf-8")
    elif index != wanted:
        failures.append("docs/rules.md: its tables are out of date; run tests/docs/catalogue.py --update")
    print(*failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
