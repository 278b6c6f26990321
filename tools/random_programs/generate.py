"""Turns a seed into a valid function, and the buffers to call it with."""

import dataclasses
import json

import linalg_generic
import linalg_named
import tensor_ops
import tosa_elements
import tosa_layout
import tosa_windows
from memref_ops import on_memrefs
from program import NUMBERS, TAME, Op, Program, Value, is_float, listed, rounded, tensor, typed, types

TOSA = tosa_elements.OPS | tosa_layout.OPS | tosa_windows.OPS
LINALG = linalg_named.OPS | linalg_generic.OPS | tensor_ops.OPS


def add_ops(p: Program, ops: dict[Op, int], count: int) -> None:
    while count > 0:
        results = p.random.choices(list(ops), list(ops.values()))[0](p)
        p.values += reversed(results)
        count -= bool(results)


def fitted(p: Program, value: Value, like: Value) -> Value:
    """The value's elements, cut short or repeated, in another's shape and type."""
    if not value.exact and not is_float(like.element):
        return like
    value = p.cast(value, like.element)
    if value.size != like.size:
        times = -(-like.size // value.size)
        value = p.tosa("tile", [p.reshaped(value, (value.size,)), (times,)], (value.size * times,))
        value = p.tosa("slice", [value, (0,), (like.size,)], (like.size,))
    return p.tamed(p.reshaped(value, like.shape))


def region(p: Program, given: list[Value]) -> list[Value]:
    """More ops, which give two values like the given ones, perhaps swapped."""
    outside = p.values
    p.values = outside + given
    p.depth += 1
    add_ops(p, TOSA | LINALG | ({control_flow: 8} if p.depth < 2 else {}), p.between(0, 2))
    passed = p.shuffled([fitted(p, p.values[-1], given[0]), p.pick(given)])
    p.depth -= 1
    p.values = outside
    return passed


def control_flow(p: Program) -> list[Value]:
    """A `for`, a `while` or an `if` that passes on two tensors."""
    x = p.operand(NUMBERS)
    pair = [x, p.partner(x.shape, x.element)]
    p.read.update(pair)
    name, kinds = p.fresh(), types(pair)

    def two(*names: str) -> list[Value]:
        return [rounded(Value(name + each, x.shape, x.element, TAME)) for each in names]

    zero, one, trips = (p.let(f"arith.constant {number} : index") for number in (0, 1, p.between(1, 3)))
    starts = f"{name}.x = {pair[0]}, {name}.y = {pair[1]}"
    match p.pick(["for", "while", "if"]):
        case "for":
            counter = f"{name}.i = {zero} to {trips} step {one}"
            p.write(f"{name}:2 = scf.for {counter} iter_args({starts}) -> ({kinds}) {{")
            p.write(f"  scf.yield {typed(region(p, two('.y', '.x')))}\n}}")
        case "while":
            state = f"index, {kinds}"
            p.write(
                f"{name}.n, {name}:2 = scf.while ({name}.i = {zero}, {starts}) : ({state}) -> ({state}) {{"
            )
            p.write(f"  {name}.go = arith.cmpi ult, {name}.i, {trips} : index")
            p.write(f"  scf.condition({name}.go) {name}.i, {listed(region(p, two('.y', '.x')))} : {state}")
            p.write(f"}} do {{\n^bb0({name}.j: index, {name}.p: {x.type}, {name}.q: {x.type}):")
            p.write(f"  {name}.k = arith.addi {name}.j, {one} : index")
            p.write(f"  scf.yield {name}.k, {listed(region(p, two('.q', '.p')))} : {state}\n}}")
        case _:
            condition = p.let(f"tensor.extract {p.argument((), 'i1')}[] : tensor<i1>")
            p.write(f"{name}:2 = scf.if {condition} -> ({kinds}) {{")
            p.write(f"  scf.yield {typed(region(p, pair))}\n}} else {{")
            p.write(f"  scf.yield {typed(region(p, pair[::-1]))}\n}}")
    return two("#0", "#1")


def on_tensors(p: Program) -> tuple[str, int]:
    """The function, and the number of its results."""
    flow: dict[Op, int] = {control_flow: 5}
    add_ops(p, p.pick([TOSA, TOSA, LINALG | flow, TOSA | LINALG | flow]), p.pick([1, 2, 3, 3, 4, 5, 7, 10]))
    results = [value for value in p.values if value not in p.read or p.one_in(8)] or p.values[-1:]
    if p.one_in(12):
        results.append(p.pick([*results, *p.arguments]))
    is_dynamic = p.one_in(8)
    parameters, casts = [], []
    for value in p.arguments:
        if is_dynamic and value.shape:
            declared = tensor(["?", *value.shape[1:]], value.element)
            parameters.append(f"{value}.any: {declared}")
            casts.append(f"  {value} = tensor.cast {value}.any : {declared} to {value.type}")
        else:
            parameters.append(f"{value}: {value.type}")
    header = f"func.func @main({listed(parameters)}) -> ({types(results)}) {{"
    return "\n".join([header, *casts, *p.lines, f"  return {typed(results)}", "}", ""]), len(results)


@dataclasses.dataclass
class Generated:
    """Its names begin with the seed, so that several can share a workload."""

    seed: int
    text: str
    buffers: dict[str, dict[str, object]]
    results: list[str]

    @property
    def file(self) -> str:
        return f"seed{self.seed}.mlir"

    @property
    def outputs(self) -> list[str]:
        """The buffers that a run must compare. A function on memrefs changes at least its first."""
        return self.results or list(self.buffers)[:1]


def generate(seed: int, scale: int = 1) -> Generated:
    p = Program(seed, scale)
    text, results = (on_memrefs(p), 0) if p.one_in(12) else on_tensors(p)
    buffers: dict[str, dict[str, object]] = {
        f"seed{seed}.{value.name[1:]}": {"shape": value.shape, "init": "random", "range": within}
        for value, within in p.arguments.items()
    }
    return Generated(seed, text, buffers, [f"seed{seed}.result{number}" for number in range(results)])


def workload(programs: list[Generated]) -> str:
    buffers = {name: buffer for each in programs for name, buffer in each.buffers.items()}
    calls = [{"program": each.file, "args": list(each.buffers), "results": each.results} for each in programs]
    return json.dumps({"buffers": buffers, "calls": calls}) + "\n"
