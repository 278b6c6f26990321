"""Prints what ptxas makes of instructions whose operands are constants, as test data.

usage: tilegauge-probe cases | fold.py > tests/isa/ptx/arithmetic/data/folded.txt

It needs ptxas and nvdisasm, but no GPU. A case that ptxas leaves to the card is left out.
"""

import itertools
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CASES_PER_KERNEL = 128
CASE_BYTES = 32
TYPE = re.compile(r"\b[a-z]\w+")
# Families that the tests check against a definition, that ptxas seldom folds, or with no exact result.
SKIPPED = re.compile(r"atom|set|v|cvt(?!\.pack|.*(tf32|e4m3|e5m2))|.*\.(approx|full)")
NAN_ABOVE = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}


def bits_of(name: str) -> int:
    if name == "pred":
        return 1
    element = 8 if name.startswith("e") else int(name.lstrip("bfstu").removesuffix("x2"))
    return element * 2 if name.endswith("x2") else element


def has_nan(name: str, value: int) -> bool:
    element = name.removesuffix("x2")
    if element not in NAN_ABOVE:
        return False
    bits = bits_of(element)
    return any(part % 2 ** (bits - 1) > NAN_ABOVE[element] for part in (value, value >> bits))


@dataclass
class Case:
    text: str
    results: int
    sources: list[int]

    def types(self) -> list[str]:
        return TYPE.findall(self.text.split()[1])

    def is_trusted(self) -> bool:
        """False where the folder differs from the machine code that ptxas itself emits."""
        if self.text.startswith("slct.s32.s32") or (self.text.startswith("fns") and self.sources[2] == 2**31):
            return False
        return not any(map(has_nan, self.types()[self.results :], self.sources))

    def ptx(self, offset: int) -> Iterator[str]:
        mnemonic, operands = self.text.split()
        widths = [bits_of(name) for name in self.types()]
        writes_carry = ".cc" in mnemonic
        first = self.results - writes_carry
        for i, bits in enumerate(widths):
            yield f".reg .pred v{i};" if bits == 1 else f".reg .b{bits} v{i};"
        for i, value in enumerate(self.sources, first):
            if i == len(widths):
                yield f"add.cc.u32 t, {value}, -1;"
            elif widths[i] == 1:
                yield f"setp.ne.u32 v{i}, {value}, 0;"
            else:
                yield f"{'cvt.u8.u32' if widths[i] == 8 else f'mov.b{widths[i]}'} v{i}, {value:#x};"
        number = itertools.count()
        yield f"{mnemonic} {TYPE.sub(lambda _: f'v{next(number)}', operands)};"
        if writes_carry:
            yield f"addc.u32 t, 0, 0; st.volatile.global.b32 [a+{offset + 8 * first}], t;"
        for i, bits in enumerate(widths[:first]):
            if bits == 1:
                yield f"selp.u32 t, 1, 0, v{i}; st.volatile.global.b32 [a+{offset + 8 * i}], t;"
            else:
                yield f"st.volatile.global.b{bits} [a+{offset + 8 * i}], v{i};"


def assemble(cases: list[Case]) -> str:
    body = "\n".join("{" + " ".join(case.ptx(i * CASE_BYTES)) + "}" for i, case in enumerate(cases))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(
            ".version 8.7 .target sm_90 .address_size 64\n"
            f".entry k(.param .u64 p) {{ .reg .b64 a; .reg .b32 t; ld.param.u64 a, [p];\n{body}\n}}\n"
        )
        subprocess.run(["ptxas", "-arch=sm_90", "k.ptx", "-o", "k.cubin"], cwd=folder, check=True)
        return subprocess.check_output(["nvdisasm", "-c", "-ndf", "k.cubin"], cwd=folder, text=True)


def constant(opcode: str, operands: list[str], known: dict[str, int]) -> int | None:
    """What one of ptxas's ways of loading a constant leaves in its register."""
    if opcode in ("MOV", "UMOV") or opcode.startswith("IMAD.MOV"):
        source = operands[-1]
        return int(source, 16) % 2**32 if "0x" in source[:3] else known.get(source)
    if opcode == "HFMA2.MMA" and operands[1:3] == ["-RZ", "RZ"] and "NAN" not in "".join(operands):
        return int.from_bytes(b"".join(struct.pack(">e", float(half)) for half in operands[3:]), "big")
    return None


def stored_constants(sass: str) -> dict[int, int]:
    """From the offset of each store to its value, where that is a constant."""
    stored: dict[int, int] = {}
    known = {"RZ": 0}
    for guard, opcode, rest in re.findall(r"/\*[0-9a-f]+\*/\s+(@\S+ )?(\S+) (.*?) ?;", sass):
        operands = rest.replace(".reuse", "").split(", ")
        register = next((name for name in operands[:2] if re.fullmatch(r"U?R(\d+|Z)", name)), "RZ")
        upper = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), register)
        if opcode.startswith("STG"):
            bits = int(re.findall(r"\d+", opcode + "32")[0])
            offset = re.findall(r"\+(0x\w+)\]", operands[0]) or ["0"]
            if register in known and (bits < 64 or upper in known):
                stored[int(offset[0], 16)] = (known.get(upper, 0) << 32 | known[register]) % 2**bits
        elif opcode.startswith("CALL"):
            known = {"RZ": 0}
        elif register != "RZ":
            value = None if guard else constant(opcode, operands, known)
            known.pop(register, None)
            if value is not None:
                known[register] = value
            elif opcode == "CS2R" and not guard:
                known[register] = known[upper] = 0
            elif opcode.startswith("D") or "64" in opcode or "WIDE" in opcode:
                known.pop(upper, None)
    return stored


def main() -> None:
    fields = (line.strip().split(";") for line in sys.stdin if not SKIPPED.match(line))
    cases = [Case(text, int(count), [int(x, 16) for x in values.split()]) for text, count, values in fields]
    cases = [case for case in cases if case.is_trusted()]
    release = re.findall(r"V[\d.]+", subprocess.check_output(["ptxas", "--version"], text=True))[0]
    print(f"# Folded by ptxas {release} for sm_90, and recorded by tools/calibrate/arithmetic/fold.py.")
    text = ""
    for start in range(0, len(cases), CASES_PER_KERNEL):
        batch = cases[start : start + CASES_PER_KERNEL]
        stored = stored_constants(assemble(batch))
        for i, case in enumerate(batch):
            results = [stored.get(i * CASE_BYTES + 8 * result) for result in range(case.results)]
            if None in results:
                continue
            if case.text != text:
                text = case.text
                print(text)
            print(" ", *(f"{x:x}" for x in case.sources), "->", *(f"{x:x}" for x in results))


if __name__ == "__main__":
    main()
