"""A ```console block: commands after `$ `, each with its output.

`...` alone on a line stands for any lines. A last line `[exit N]` gives an exit other than 0. A long line
may be broken at a space, and go on indented.
"""

import difflib
import re
import textwrap
from dataclasses import dataclass, field

ANY_LINES = "..."
WIDTH = 116


@dataclass
class Command:
    start: int
    """The index of its first line in the block."""
    typed: list[str]
    shown: list[str] = field(default_factory=list)

    @property
    def script(self) -> str:
        return "\n".join(self.typed).removeprefix("$ ")


def read_commands(lines: list[str]) -> list[Command]:
    commands: list[Command] = []
    for index, line in enumerate(lines):
        if commands and not commands[-1].shown and commands[-1].typed[-1].endswith(("\\", "|")):
            commands[-1].typed.append(line)
        elif line.startswith("$ "):
            commands.append(Command(index, [line]))
        elif commands:
            commands[-1].shown.append(line)
        else:
            raise ValueError("a console block starts with `$ `")
    return commands


def lines_of(output: str, exit_code: int) -> list[str]:
    lines = [line.rstrip() for line in output.rstrip().splitlines()]
    return lines + ([f"[exit {exit_code}]"] if exit_code else [])


def trimmed(lines: list[str]) -> list[str]:
    return "\n".join(line.rstrip() for line in lines).rstrip().splitlines()


def exit_of(lines: list[str]) -> str:
    return lines[-1] if lines and re.fullmatch(r"\[exit -?\d+\]", lines[-1]) else ""


def matches(shown: list[str], real: list[str]) -> bool:
    shown = trimmed(shown)
    pattern = ""
    for line in shown:
        if line == ANY_LINES:
            pattern += r"(?:\n.*)*?"
        elif line.startswith(" "):
            pattern += rf"(?:\n{re.escape(line)}| {re.escape(line.lstrip())})"
        else:
            pattern += r"\n" + re.escape(line)
    return (
        exit_of(shown) == exit_of(real)
        and re.fullmatch(pattern, "".join("\n" + line for line in real)) is not None
    )


def wrapped(line: str) -> list[str]:
    if len(line) <= WIDTH:
        return [line]
    pieces = textwrap.wrap(
        line, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return pieces if matches(pieces, [line]) else [line]


def updated(shown: list[str], real: list[str]) -> list[str]:
    """The real output, less the stretches that `shown` leaves out."""
    full = [(number, piece) for number, line in enumerate(real) for piece in wrapped(line)]
    if ANY_LINES not in shown:
        return [piece for _, piece in full]

    def shape(line: str) -> str:
        return re.sub(r"[\d.,#% ]+", " ", line)[:60]

    kept = {len(real) - 1} if exit_of(real) else set()
    matcher = difflib.SequenceMatcher(
        None, [*map(shape, trimmed(shown))], [shape(p) for _, p in full], autojunk=False
    )
    for kind, first, last, begin, end in matcher.get_opcodes():
        if kind == "equal" or ANY_LINES not in shown[first:last]:
            kept.update(number for number, _ in full[begin:end])
        else:
            gaps = [i for i in range(first, last) if shown[i] == ANY_LINES]
            own = full[begin:end]
            kept.update(number for number, _ in own[: gaps[0] - first] + own[::-1][: last - 1 - gaps[-1]])
    lines: list[str] = []
    for number, piece in full:
        if number in kept:
            lines.append(piece)
        elif lines[-1:] != [ANY_LINES]:
            lines.append(ANY_LINES)
    return lines
