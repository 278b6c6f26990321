"""Runs the commands in a scratch folder, and measures their memory."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest
from dataclasses import dataclass

ROOT = pathlib.Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/limits.md").read_text()
# The sanitizers take memory of their own, and end a process whose allocation fails.
IS_SANITIZED = os.environ.get("TILEGAUGE_SANITIZE") == "ON"

PTX_HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
MIB = 1 << 20
GIB = 1 << 30


def calls(levels: int, width: int, last: str = "public") -> str:
    """Each function calls the one before it `width` times."""
    text = "func.func private @f0() { return }\n"
    for i in range(levels):
        body = f"call @f{i}() : () -> ()\n" * width
        text += f"func.func {'private' if i + 1 < levels else last} @f{i + 1}() {{ {body} return }}\n"
    return text


@dataclass
class Done:
    exit: int
    error: str
    megabytes: int


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="tilegauge-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def put(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def put_sparse(self, name: str, size: int, start: bytes = b"") -> None:
        """A file that takes no room on the disk."""
        with (self.folder / name).open("wb") as file:
            file.write(start)
            file.truncate(size)

    def put_kernel(self, body: str = "", top: str = "", x: object = None, **call: object) -> None:
        """w.json, which calls a kernel with the buffer x."""
        self.put("k.ptx", f"{PTX_HEADER}{top}\n.entry k(.param .u64 x) {{ {body} }}\n")
        buffers = {"x": x or {"dtype": "f32", "shape": [4], "init": 0}}
        calls = [{"entry": "k", "grid": [1], "block": [1], "args": ["x"], **call}]
        self.put(
            "w.json", json.dumps({"machine": "h100", "program": "k.ptx", "buffers": buffers, "calls": calls})
        )

    def shell(self, command: str) -> Done:
        path = os.pathsep.join([os.environ["TILEGAUGE_BIN"], os.environ["PATH"]])
        with subprocess.Popen(
            ["bash", "-c", command],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            assert process.stderr is not None
            error = process.stderr.read().decode(errors="replace")
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        return Done(process.returncode, error, usage.ru_maxrss >> 10)

    def passes(self, command: str) -> None:
        done = self.shell(command)
        self.assertEqual(done.exit, 0, f"{command}: {done.error[:1000]}")

    def fails(self, command: str, code: int, message: str, megabytes: int = 300) -> None:
        # Work that the refusal should have prevented ends by a signal.
        done = self.shell(command if IS_SANITIZED else f"ulimit -t 30; {command}")
        self.assertEqual(done.exit, code, f"{command}: {done.error[:1000]}")
        self.assertIn(message, done.error)
        if not IS_SANITIZED:
            self.assertLess(done.megabytes, megabytes, command)

    def refuses(self, command: str, message: str, stated: str, megabytes: int = 300) -> None:
        """Exit 3 with the message, for a limit that the manual gives as `stated`."""
        self.assertTrue(stated in PAGE, f"docs/limits.md does not say '{stated}'")
        self.fails(command, 3, message, megabytes)
