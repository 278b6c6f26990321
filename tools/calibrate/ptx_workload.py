"""Reads a workload whose programs are PTX. `tilegauge check` is the judge of what is valid; run it first."""

import ast
import json
import math
import random
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# For each type, its letter for `struct` and its name in a .npy file.
TYPES = {
    "f64": ("d", "<f8"), "f32": ("f", "<f4"), "f16": ("e", "<f2"), "bf16": ("H", "<V2"),
    "i64": ("q", "<i8"), "i32": ("i", "<i4"), "i16": ("h", "<i2"), "i8": ("b", "|i1"),
    "u64": ("Q", "<u8"), "u32": ("I", "<u4"), "u16": ("H", "<u2"), "u8": ("B", "|u1"), "i1": ("?", "|b1"),
}  # fmt: skip
NPY_MAGIC = b"\x93NUMPY"
STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*(?:\(([^)]*)\))?")
PARAMETER = re.compile(r"\.([busf])(8|16|32|64)\b[^\[]*(?:\[(\d+)\])?")


class WorkloadError(Exception):
    pass


def size_of(dtype: str) -> int:
    return struct.calcsize(TYPES[dtype][0])


def pack(dtype: str, values: list[Any]) -> bytes:
    if dtype == "bf16":
        words = struct.unpack(f"<{len(values)}I", pack("f32", values))
        values = [(word + 0x7FFF + (word >> 16 & 1)) >> 16 & 0xFFFF for word in words]
    return struct.pack(f"<{len(values)}{TYPES[dtype][0]}", *values)


def unpack(dtype: str, data: bytes) -> list[Any]:
    values = list(struct.unpack(f"<{len(data) // size_of(dtype)}{TYPES[dtype][0]}", data))
    return unpack("f32", pack("u32", [half << 16 for half in values])) if dtype == "bf16" else values


@dataclass
class Buffer:
    dtype: str
    shape: list[int]
    # Repeated until it fills the buffer.
    pattern: bytes

    @property
    def size(self) -> int:
        return math.prod(self.shape) * size_of(self.dtype)

    def contents(self) -> bytes:
        return (self.pattern * -(-self.size // max(len(self.pattern), 1)))[: self.size]


def read_npy(path: Path, data: bytes, dtype: str | None) -> Buffer:
    start = 10 if data[6] == 1 else 12
    end = start + int.from_bytes(data[8:start], "little")
    header = ast.literal_eval(data[start:end].decode())
    stored = next((name for name, (_, npy) in TYPES.items() if npy[1:] == header["descr"][1:]), None)
    if stored is None or header["fortran_order"] or header["descr"][0] == ">":
        raise WorkloadError(f"{path}: {header} where little-endian numbers in C order are needed")
    values = data[end:]
    if len(values) != math.prod(header["shape"]) * size_of(stored):
        raise WorkloadError(f"{path}: {len(values)} bytes of values for {stored} of shape {header['shape']}")
    if dtype not in (None, stored) and (stored, dtype) != ("u16", "bf16"):
        values = pack(str(dtype), unpack(stored, values))
    return Buffer(dtype or stored, list(header["shape"]), values)


def write_npy(path: Path, buffer: Buffer, data: bytes) -> None:
    header = repr({"descr": TYPES[buffer.dtype][1], "fortran_order": False, "shape": tuple(buffer.shape)})
    header += " " * (-(len(header) + 11) % 64) + "\n"
    path.write_bytes(NPY_MAGIC + b"\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data)


def read_buffer(folder: Path, fields: dict[str, Any]) -> Buffer:
    if "file" in fields:
        path = folder / fields["file"]
        data = path.read_bytes()
        if data.startswith(NPY_MAGIC):
            buffer = read_npy(path, data, fields.get("dtype"))
        else:
            buffer = Buffer(fields["dtype"], [len(data) // size_of(fields["dtype"])], data)
        buffer.shape = fields.get("shape", buffer.shape)
        if buffer.size != len(buffer.pattern):
            raise WorkloadError(f"{path}: {len(buffer.pattern)} bytes where {buffer.size} are needed")
        return buffer
    dtype, values = fields["dtype"], [fields.get("init", 0)]
    if values == ["random"]:
        # In tilegauge's ranges, but not its values: good for timing only.
        source = random.Random(fields.get("seed", 0))
        least = -8 if dtype[0] == "i" else 0
        is_float = "f" in dtype
        values = [source.uniform(-1, 1) if is_float else least + source.randrange(16) for _ in range(16381)]
    return Buffer(dtype, fields["shape"], pack(dtype, values))


def strip_comments(text: str) -> str:
    return STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)


def parameters_of(ptx: str) -> dict[str, list[tuple[str, int]]]:
    """For each entry, each parameter's type letter and size."""
    entries = {}
    for name, declarations in ENTRY.findall(strip_comments(ptx)):
        found = [PARAMETER.search(declaration) for declaration in declarations.split(",")]
        entries[name] = [(p[1], int(p[2]) // 8 * int(p[3] or 1)) for p in found if p]
    return entries


class Workload:
    def __init__(self, path: Path) -> None:
        fields = json.loads(strip_comments(path.read_text(encoding="utf-8-sig")))
        self.buffers = {name: read_buffer(path.parent, b) for name, b in fields.get("buffers", {}).items()}
        self.calls: list[dict[str, Any]] = [{"program": fields.get("program")} | c for c in fields["calls"]]
        self.programs: dict[str, str] = {}
        for call in self.calls:
            if not str(call["program"]).endswith(".ptx") or "grid" not in call or "block" not in call:
                raise WorkloadError("each call needs a PTX program, a grid and a block; see `compile --out`")
            self.programs[call["program"]] = (path.parent / call["program"]).read_text(encoding="utf-8-sig")

    def bind(self, call: dict[str, Any], addresses: dict[str, int]) -> tuple[str, list[bytes]]:
        """The call's entry, and the bytes of each of its parameters."""
        entries = parameters_of(self.programs[call["program"]])
        entry = call.get("entry") or (next(iter(entries)) if len(entries) == 1 else "")
        if entry not in entries:
            raise WorkloadError(f"no entry '{entry}' among {sorted(entries)}")
        arguments = call.get("args", [])
        if len(arguments) != len(entries[entry]):
            raise WorkloadError(
                f"{len(arguments)} arguments for {len(entries[entry])} parameters of '{entry}'"
            )
        values = []
        for argument, (letter, size) in zip(arguments, entries[entry], strict=True):
            if isinstance(argument, int | float):
                kind = "f" if letter == "f" else "i" if argument < 0 else "u"
                argument = {f"{kind}{8 * size}": argument}
            values.append(self._encode(argument, addresses)[0].ljust(size, b"\0"))
        return entry, values

    def _encode(self, argument: Any, addresses: dict[str, int]) -> tuple[bytes, int]:
        """Its bytes, and its alignment in a struct."""
        if argument is None:
            return bytes(8), 8
        if isinstance(argument, str | int):
            argument = {"buffer" if isinstance(argument, str) else "i32": argument}
        if "buffer" in argument:
            name = argument["buffer"]
            offset = argument.get("offset", 0) * size_of(self.buffers[name].dtype)
            return pack("u64", [addresses[name] + offset]), 8
        if "struct" in argument:
            data, widest = b"", 1
            for field, alignment in (self._encode(field, addresses) for field in argument["struct"]):
                data += bytes(-len(data) % alignment) + field
                widest = max(widest, alignment)
            return data + bytes(-len(data) % widest), widest
        [(dtype, value)] = argument.items()
        return pack(dtype, [value]), size_of(dtype)
