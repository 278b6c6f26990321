"""Launches of the benchmark kernels, in a form that both tilegauge and Oclgrind can be given."""

import dataclasses
import pathlib
import random
import struct
from collections.abc import Sequence

HERE = pathlib.Path(__file__).resolve().parent
BYTES = {"f32": 4, "u32": 4, "u16": 2, "u8": 1}


@dataclasses.dataclass(frozen=True)
class Array:
    elements: int
    #: A number for all elements, "random", or "noise" for words of random bits. None leaves it unwritten.
    init: int | str | None = None
    dtype: str = "u32"

    def size(self) -> int:
        return self.elements * BYTES[self.dtype]

    def noise(self) -> bytes:
        return random.Random(1).randbytes(self.size())


@dataclasses.dataclass(frozen=True)
class Launch:
    #: Without its suffix, from this folder.
    source: str
    entry: str
    grid: Sequence[int]
    block: Sequence[int]
    args: Sequence[Array | int]

    def buffer_bytes(self) -> int:
        return sum(arg.size() for arg in self.args if isinstance(arg, Array))


def npy(array: Array) -> bytes:
    header = f"{{'descr': '<u{BYTES[array.dtype]}', 'fortran_order': False, 'shape': ({array.elements},)}}"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", 118) + f"{header:<117}\n".encode() + array.noise()


def workload(launch: Launch, folder: pathlib.Path, calls: int = 1) -> dict[str, object]:
    """For tilegauge. The files that it names are written to the folder."""
    buffers: dict[str, dict[str, object]] = {}
    args: list[str | int] = []
    for index, arg in enumerate(launch.args):
        name = f"arg{index}"
        args.append(name if isinstance(arg, Array) else arg)
        if not isinstance(arg, Array):
            continue
        buffers[name] = {"dtype": arg.dtype, "shape": [arg.elements]}
        if arg.init == "noise":
            (folder / f"{name}.npy").write_bytes(npy(arg))
            buffers[name]["file"] = f"{name}.npy"
        elif arg.init is not None:
            buffers[name]["init"] = arg.init
    call = {"entry": launch.entry, "grid": launch.grid, "block": launch.block, "args": args}
    program = str(HERE / f"{launch.source}.ptx")
    return {"machine": "h100", "program": program, "buffers": buffers, "calls": [call] * calls}


def simulator_file(launch: Launch) -> str:
    """For oclgrind-kernel, with the source beside it as kernel.cl."""

    def extent(sizes: Sequence[int]) -> str:
        return " ".join(map(str, [*sizes, 1, 1][:3]))

    def argument(arg: Array | int) -> str:
        if not isinstance(arg, Array):
            return f"<size=4 int> {arg}"
        head = f"size={arg.size()} {'float' if arg.dtype == 'f32' else 'uint'}"
        if arg.init == "noise":
            return f"<{head}> " + " ".join(str(word) for (word,) in struct.iter_unpack("<I", arg.noise()))
        return f"<{head} fill={0.5 if arg.init == 'random' else arg.init or 0}>"

    threads = [blocks * each for blocks, each in zip(launch.grid, launch.block, strict=True)]
    lines = ["kernel.cl", launch.entry, extent(threads), extent(launch.block), *map(argument, launch.args)]
    return "\n".join(lines) + "\n"


def floats(elements: int) -> Array:
    return Array(elements, "random", "f32")


def linear(source: str, entry: str, count: int, *arrays: Array) -> Launch:
    return Launch(f"kernels/{source}", entry, [count // 256], [256], [*arrays, count])


def sgemm(side: int) -> Launch:
    arrays = [floats(side**2), floats(side**2), Array(side**2, dtype="f32")]
    return Launch("sgemm", "sgemm", [side // 16] * 2, [16, 16], [*arrays, side, side, side])


def collatz(count: int) -> Launch:
    return linear("divergent", "collatz", count, Array(count))


def mandelbrot(side: int) -> Launch:
    return Launch("kernels/divergent", "mandelbrot", [side // 16] * 2, [16, 16], [Array(side**2), side])


def branches(count: int) -> Launch:
    return linear("divergent", "branches", count, Array(count))


def triad(count: int) -> Launch:
    return linear("memory", "triad", count, floats(count), floats(count), Array(count, dtype="f32"))


def transpose(side: int) -> Launch:
    arrays = [floats(side**2), Array(side**2, dtype="f32")]
    return Launch("kernels/memory", "transpose", [side // 32, side // 8], [32, 8], [*arrays, side])


def gather(count: int) -> Launch:
    return linear("memory", "gather", count, Array(count, "noise"), floats(count), Array(count, dtype="f32"))


def global_histogram(count: int) -> Launch:
    return linear("atomics", "globalHistogram", count, Array(count, "noise"), Array(256, 0))


def shared_histogram(count: int) -> Launch:
    """A thread takes sixteen values."""
    launch = linear("atomics", "sharedHistogram", count, Array(count, "noise"), Array(256, 0))
    return dataclasses.replace(launch, grid=[max(count // 256 // 16, 1)])


def compact(count: int) -> Launch:
    return linear("atomics", "compact", count, Array(count, "noise"), Array(count), Array(1, 0))
