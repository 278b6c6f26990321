"""Programs for AIE arrays and IPUs whose work can be scaled along one axis at a time.

Each function gives the files of a workload, which is `workload.json`.
"""

import itertools
import json

from aie_gemm import Gemm, acquire, block, fifo
from array_estimates import matmul

Files = dict[str, object]

RUN = ["run", "workload.json", "--no-reference"]
WORDS = 256
OBJECT = f"memref<{WORDS}xi32>"


def files(machine: str, program: list[str], buffers: dict[str, object], calls: list[object]) -> Files:
    workload = {"machine": machine, "program": "program.mlir", "buffers": buffers, "calls": calls}
    return {"program.mlir": "\n".join(program) + "\n", "workload.json": workload}


def compiled_matmul(machine: str, entry: str, size: int) -> Files:
    return {"workload.json": matmul(machine, entry, size, size, size)}


def aie_matmul(size: int) -> Files:
    gemm = Gemm(size)
    return {"gemm.mlir": gemm.design(), "workload.json": gemm.workload("gemm.mlir")}


def repeated(once: Files, times: int) -> Files:
    workload = json.loads(json.dumps(once["workload.json"]))
    workload["calls"] *= times
    return {**once, "workload.json": workload}


def indices(**values: int) -> list[str]:
    return [f"%{name} = arith.constant {value} : index" for name, value in values.items()]


def mixing(first: str, ops: int) -> list[str]:
    """A chain of integer ops that nothing can fold, from `first` to %mixed."""
    names = [first, *(f"%v{i}" for i in range(ops - 1)), "%mixed"]
    kinds = itertools.cycle(["muli", "addi", "xori"])
    return [
        f"{result} = arith.{next(kinds)} {operand}, {first} : i32"
        for operand, result in itertools.pairwise(names)
    ]


def mixing_loop(trips: int, ops: int) -> list[str]:
    """Mixes the words of %x into %y, round and round."""
    body = [
        "%i = arith.remui %trip, %words : index",
        f"%word = memref.load %x[%i] : {OBJECT}",
        *mixing("%word", ops),
        f"memref.store %mixed, %y[%i] : {OBJECT}",
    ]
    constants = indices(first=0, next=1, words=WORDS, trips=trips)
    return constants + block("scf.for %trip = %first to %trips step %next", body)


def aie_pipeline(
    *, cores: int = 1, objects: int = 1, trips: int = WORDS, ops: int = 2, tasks: int = 1, rounds: int = 1
) -> Files:
    """Objects pass through a line of cores. Each task sends the same few, and so buffers stay small."""
    machine, shim, bottom, rows = ("xcve2802", 2, 3, 8) if cores > 1 else ("npu1", 0, 2, 4)
    body = [f"%shim = aie.tile({shim}, 0)"]
    for i in range(cores):
        column, row = divmod(i, rows)
        body.append(f"%core{i} = aie.tile({column}, {bottom + (rows - 1 - row if column % 2 else row)})")
    stops = ["%shim", *(f"%core{i}" for i in range(cores)), "%shim"]
    body += [fifo(f"f{i}", a, [b], OBJECT) for i, (a, b) in enumerate(itertools.pairwise(stops))]
    for i in range(cores):
        work = [
            *acquire(f"f{i}", "Consume", "%x", OBJECT),
            *acquire(f"f{i + 1}", "Produce", "%y", OBJECT),
            *mixing_loop(trips, ops),
            f"aie.objectfifo.release @f{i}(Consume, 1)",
            f"aie.objectfifo.release @f{i + 1}(Produce, 1)",
        ]
        loop = block("scf.for %object = %zero to %forever step %one", work)
        body += block(f"aie.core(%core{i})", [*indices(zero=0, one=1, forever=2**63 - 1), *loop, "aie.end"])
    repeats = min(objects, 50)
    words = objects // repeats * WORDS
    host = f"memref<{words}xi32>"
    access = f"[0, 0, 0, 0][{repeats}, 1, 1, {words}][0, 0, 0, 1]"
    task = [
        f"aiex.npu.dma_memcpy_nd(%y{access}) {{metadata = @f{cores}, id = 0 : i64}} : {host}",
        f"aiex.npu.dma_memcpy_nd(%x{access}) {{metadata = @f0, id = 1 : i64, issue_token = true}} : {host}",
        "aiex.npu.dma_wait {symbol = @f0}",
        f"aiex.npu.dma_wait {{symbol = @f{cores}}}",
    ]
    sequence = task * tasks
    if rounds > 1:
        loop = block("scf.for %round = %zero to %rounds step %one", sequence)
        sequence = indices(zero=0, one=1, rounds=rounds) + loop
    body += block(f"aie.runtime_sequence(%x: {host}, %y: {host})", sequence)
    buffers: dict[str, object] = {"x": {"init": "random"}, "y": {}}
    return files(machine, block(f"aie.device({machine})", body), buffers, [{"args": ["x", "y"]}])


def ipu_ring(*, tiles: int = 16, rounds: int = 1, trips: int = WORDS, ops: int = 2, sets: int = 1) -> Files:
    """In each round, every tile runs a function some times, and passes its row on to the next."""
    rows = f"!tile.sharded<{WORDS}xi32, [0:{tiles}]>"
    head = f"func.func private @mix(%x: {OBJECT}, %y: {OBJECT})"
    vertex = block(head, [*mixing_loop(trips, ops), "return"])
    body = [f"%r{i + 1} = tile.map @mix(%r{i}) : (!rows) -> !rows" for i in range(sets)]
    body += [f"%passed = tile.gather %r{sets} [1:{tiles}, 0] : !rows -> !rows", "scf.yield %passed : !rows"]
    loop = block("%y = scf.for %round = %zero to %rounds step %one iter_args(%r0 = %x) -> !rows", body)
    main = [*indices(zero=0, one=1, rounds=rounds), *loop, "return %y : !rows"]
    program = [f"!rows = {rows}", *vertex, *block("func.func @main(%x: !rows) -> !rows", main)]
    call = {"entry": "main", "args": ["x"], "results": ["y"]}
    return files("gc200", program, {"x": {"init": "random"}}, [call])


def layers(machine: str, count: int, size: int = 128) -> Files:
    """A function for the compiler: products with one matrix, each followed by a clamp."""
    element = "i32" if machine.startswith("npu") else "f32"
    matrix = f"tensor<{size}x{size}x{element}>"
    body = [
        f"%zeros = arith.constant dense<{'0' if element == 'i32' else '0.0'}> : {matrix}",
        f"%empty = tensor.empty() : {matrix}",
    ]
    both = f"{matrix}, {matrix}"
    for i in range(count):
        body += [
            f"%p{i} = linalg.matmul ins(%x{i}, %w : {both}) outs(%zeros : {matrix}) -> {matrix}",
            f"%x{i + 1} = linalg.min ins(%p{i}, %w : {both}) outs(%empty : {matrix}) -> {matrix}",
        ]
    head = f"func.func @main(%x0: {matrix}, %w: {matrix}) -> {matrix}"
    buffers: dict[str, object] = {"x": {"init": "random"}, "w": {"init": "random"}}
    program = block(head, [*body, f"return %x{count} : {matrix}"])
    return files(machine, program, buffers, [{"args": ["x", "w"], "results": ["y"]}])
