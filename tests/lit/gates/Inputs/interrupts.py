"""Interrupts tilegauge in each phase, once its progress on a terminal shows that it is there."""

import json
import os
import pathlib
import pty
import signal
import subprocess
import time
from collections.abc import Callable
from typing import Any

ENDLESS = """func.func @spin(%x: tensor<1xf32>) -> tensor<1xf32> {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %last = arith.constant 1000000000000 : index
  %start = tensor.extract %x[%first] : tensor<1xf32>
  %end = scf.for %i = %first to %last step %step iter_args(%v = %start) -> f32 {
    %next = math.cos %v : f32
    scf.yield %next : f32
  }
  %r = tensor.from_elements %end : tensor<1xf32>
  return %r : tensor<1xf32>
}"""
LONG = ["--step-limit", "1e15"]


class OnTerminal:
    def __init__(self, *words: str) -> None:
        pathlib.Path("r.json").unlink(missing_ok=True)
        self.screen, terminal = pty.openpty()
        self.shown = b""
        self.process = subprocess.Popen(
            ["tilegauge", *words, "--json", "r.json"],
            stdout=subprocess.PIPE,
            stderr=terminal,
            env=os.environ | {"TERM": "xterm"},
            start_new_session=True,
        )
        os.close(terminal)

    def until(self, text: str) -> "OnTerminal":
        while text.encode() not in self.shown:
            self.shown += os.read(self.screen, 4096)
        return self

    def interrupt(
        self, number: int = signal.SIGINT, send: Callable[[int, int], None] = os.killpg
    ) -> tuple[str, Any]:
        send(self.process.pid, number)
        text = self.process.communicate(timeout=60)[0].decode()
        assert self.process.returncode == 3 and "PARTIAL" in text, (self.process.returncode, text)
        report = json.loads(pathlib.Path("r.json").read_text())
        assert report["partial"] is True
        return text, report


def why_of(report: Any) -> str:
    return " ".join(gap["why"] for gap in report["not_checked"])


def as_timeout_does(process: int, number: int) -> None:
    os.kill(process, number)
    os.killpg(process, number)


subprocess.run(["workload", "long.json", "4000000000"], check=True)
subprocess.run(["workload", "short.json", "10"], check=True)
subprocess.run(["tilegauge", "run", "short.json", "--baseline", "b.json", "--update-baseline"], check=True)
baseline = pathlib.Path("b.json").read_text()
UPDATE = ["--baseline", "b.json", "--update-baseline"]

text, report = OnTerminal("run", "long.json", *LONG, *UPDATE, "--out", "values").until("call 1/1").interrupt()
assert report["cycles"] == sum(stall["cycles"] for stall in report["stalls"]) > 0
assert "while simulating" in why_of(report) and not list(pathlib.Path("values").iterdir())
assert subprocess.run(["tilegauge", "run", "long.json", "--baseline", "r.json"], check=False).returncode == 2

pathlib.Path("spin.mlir").write_text(ENDLESS)
_, report = (
    OnTerminal("run", "spin.mlir", "--machine", "host")
    .until("on the host")
    .interrupt(signal.SIGTERM, as_timeout_does)
)
assert report["cycles"] is None and "while running on the host" in why_of(report)

_, report = OnTerminal("equiv", "short.json", "long.json", *LONG).until("0:01").interrupt(send=os.kill)
assert "equivalence" not in report and "interrupted" in why_of(report)

# Once the short input is done, every job has one that does not end, so the last never starts.
os.mkfifo("silent.json")
batch = OnTerminal(
    "run", "silent.json", "long.json", "short.json", "long.json", "short.json", "-j3", *LONG, *UPDATE
)
text, report = batch.until("1/5").interrupt(signal.SIGTERM, os.kill)
statuses = [result["status"] for result in report["results"]]
assert statuses[:3] == ["interrupted", "interrupted", "ok"] and statuses[4] == "not-run", statuses
assert "Not updated" in text and pathlib.Path("b.json").read_text() == baseline

# A second Ctrl-C kills, here while the report waits for a reader that never comes.
os.mkfifo("unread.xml")
stuck = OnTerminal("run", "silent.json", "--junit", "unread.xml").until("reading the input").process
while stuck.poll() is None:
    stuck.send_signal(signal.SIGINT)
    time.sleep(0.15)
assert stuck.returncode == -signal.SIGINT

# There is no progress in a log. A timeout ends a run as an interrupt does.
done = subprocess.run(
    ["tilegauge", "run", "long.json", *LONG, "--timeout", "0.7"], capture_output=True, check=False
)
assert done.returncode == 3 and b"PARTIAL" in done.stdout
assert done.stderr == b"long.json: error: no result within the --timeout of 0.7 s\n"
