"""Reads the JUnit, SARIF and JSON of inputs whose names would break a careless writer."""

import json
import os
import pathlib
import shutil
import subprocess
import urllib.parse
from typing import Any
from xml.etree import ElementTree

NAME = b'=a <b> & "c" ]]> [d](e) \x01\x1b\n\xff\xef\xbf\xbf %41#?\xc3\xa9.json'
RACE = pathlib.Path(__file__).resolve().parents[4] / "configs/examples/race"


def run(code: int, *words: str | bytes) -> tuple[ElementTree.Element, Any]:
    outputs = ["--junit", "out/j.xml", "--sarif", "out/s.sarif", "--json", "out/r.json"]
    done = subprocess.run(["tilegauge", *words, *outputs], capture_output=True, check=False)
    assert done.returncode == code, done
    assert b"\x1b" not in done.stdout + done.stderr
    sarif = json.loads(pathlib.Path("out/s.sarif").read_text(encoding="ascii"))
    assert sarif["version"] == "2.1.0" and "sarif-2.1.0" in sarif["$schema"]
    return ElementTree.parse("out/j.xml").getroot()[0], sarif["runs"][0]


def place_of(location: Any) -> tuple[bytes, int]:
    physical = location["physicalLocation"]
    region = physical["region"]
    assert region["startLine"] == region["endLine"] >= 1 and region["endColumn"] > region["startColumn"] >= 1
    return urllib.parse.unquote_to_bytes(physical["artifactLocation"]["uri"]), region["startLine"]


pathlib.Path(".git").mkdir()
shutil.copytree(RACE, "tests/suite/race")
os.chdir("tests")
subprocess.run(["workload", b"suite/" + NAME, "10", "11"], check=True)
subprocess.run(["workload", "suite/good.json", "10"], check=True)
pathlib.Path("suite/malformed.json").write_text("{")

suite, sarif = run(2, "run", "suite/good.json", "suite/good.json", "suite")
assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "0"]
assert len({case.get("name") for case in suite}) == 5
good, _, odd, malformed, race = suite
assert good.get("name") == "suite/good.json on h100" and [part.tag for part in good] == ["system-out"]
assert odd.get("name", "").startswith('suite/=a <b> & "c" ]]> [d](e) \\x01\\x1b\\x0a\\xff')
assert (odd[0].tag, odd[0].get("type")) == ("failure", "value-mismatch")
assert (malformed[0].tag, malformed[0].get("type")) == ("error", "bad-input")
assert "smooth.cu:7" in (race[0].text or "")
assert json.loads(pathlib.Path("out/r.json").read_text(encoding="ascii"))["inputs"][2].startswith(
    "suite/=a <b>"
)

rules = sarif["tool"]["driver"]["rules"]
for rule in rules:
    assert (
        0 < len(rule["shortDescription"]["text"]) <= 1024 and 0 < len(rule["fullDescription"]["text"]) <= 1024
    )
    assert rule["id"] in rule["help"]["text"]
assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in sarif["results"])
mismatch, hazard = sarif["results"][:2]
assert place_of(mismatch["locations"][0]) == (b"tests/suite/" + NAME, 2)
assert place_of(hazard["locations"][0]) == (b"tests/suite/race/smooth.ptx", 49)
assert (b"tests/suite/race/smooth.cu", 6) in map(place_of, hazard["relatedLocations"])
(invocation,) = sarif["invocations"]
assert not invocation["executionSuccessful"] and "malformed.json" in json.dumps(invocation)

# A finding keeps its fingerprint when lines are added above it.
kernel = pathlib.Path("suite/race/smooth.ptx")
kernel.write_text("\n\n" + kernel.read_text())
_, sarif = run(1, "run", "suite/race/workload.json")
assert place_of(sarif["results"][0]["locations"][0])[1] == 51
assert sarif["results"][0]["partialFingerprints"] == hazard["partialFingerprints"]

# One bad input leaves no earlier pass standing.
suite, sarif = run(2, "check", "gone.json")
assert suite.get("errors") == "1" and not sarif["invocations"][0]["executionSuccessful"]
suite, sarif = run(0, "equiv", "suite/good.json", "suite/good.json")
assert suite.get("errors") == suite.get("failures") == "0" and sarif["results"] == []
