"""`linalg.generic` with random loops, maps and payloads."""

import dataclasses
import math

from program import (
    NUMBERS,
    Op,
    Program,
    Shape,
    Value,
    bits,
    is_float,
    listed,
    rounded,
    typed,
    types,
    with_size,
)

# An operand's indexing expressions, each with the size that it spans.
Indexing = list[tuple[str, int]]


def shape_of(indexing: Indexing) -> Shape:
    return tuple(size for _, size in indexing)


def draw_indexing(p: Program, extents: list[int], odds_of_sums: int) -> Indexing:
    indexing: Indexing = []
    for loop in p.shuffled(range(len(extents))) if p.one_in(3) else range(len(extents)):
        other = p.between(0, len(extents) - 1)
        if p.one_in(3) or math.prod(shape_of(indexing)) * extents[loop] > p.most_elements:
            continue
        if not p.one_in(odds_of_sums):
            indexing.append((f"d{loop}", extents[loop]))
        elif p.one_in(3):
            indexing.append((f"d{loop} floordiv 3", (extents[loop] - 1) // 3 + 1))
        elif extents[other] < 10:
            indexing.append((f"d{loop} * 2 + d{other}", extents[loop] * 2 + extents[other] - 2))
    return indexing + [("0", 1)] * p.one_in(6)


def payload(p: Program, element: str, loops: int, keeps_index: bool, may_overwrite: bool) -> list[str]:
    """From the inputs %a and %b, and the outputs %o and %q."""
    kind = "f" if is_float(element) else "i"
    lines = [f"%t = arith.{p.pick(['mul', 'mul', 'sub'])}{kind} %a, %b : {element}"]
    index = f"%n = linalg.index {p.between(0, max(loops - 1, 0))} : index"
    if keeps_index:
        predicate = p.pick(["ogt", "oge", "olt"] if kind == "f" else ["sgt", "sge", "slt", "ule", "ne"])
        return [
            *lines,
            index,
            "%i = arith.index_cast %n : index to i32",
            f"%p = arith.cmp{kind} {predicate}, %t, %o : {element}",
            f"%r = arith.select %p, %t, %o : {element}",
            "%s = arith.select %p, %i, %q : i32",
            f"linalg.yield %r, %s : {element}, i32",
        ]
    term = "%t"
    if kind == "i" and loops and p.one_in(4):
        term = "%u"
        lines += [
            index,
            f"%i = arith.index_cast %n : index to {element}",
            f"%u = arith.addi %t, %i : {element}",
        ]
    own = ["maximumf %o, {0}"] if kind == "f" else ["subi {0}, %o", "maxsi %o, {0}", "xori {0}, %o"]
    combiners = ["add{1} %o, {0}", "add{1} {0}, %o", "sub{1} %o, {0}", *own] + [
        "add{1} {0}, {0}"
    ] * may_overwrite
    return [
        *lines,
        f"%r = arith.{p.pick(combiners).format(term, kind)} : {element}",
        f"linalg.yield %r : {element}",
    ]


def generic(p: Program) -> list[Value]:
    x = p.operand(NUMBERS)
    extents = list(x.shape)
    for _ in range(min(p.between(0, 2), 5 - len(extents))):
        extents.append(p.extent(p.most_points / math.prod(extents)))
    order = p.shuffled(range(len(extents)))
    extents = [extents[place] for place in order]
    # Each loop must index some operand directly: x takes its own, and the second input the rest.
    first = [(f"d{order.index(axis)}", size) for axis, size in enumerate(x.shape)]
    second = draw_indexing(p, extents, 6)
    loops = [(f"d{loop}", size) for loop, size in enumerate(extents)]
    second += [loop for loop in loops if loop not in first + second]
    written = draw_indexing(p, extents, 16)
    terms = math.prod(size for name, size in loops if (name, size) not in written)
    if max(math.prod(shape_of(second)), math.prod(shape_of(written))) > 3 * p.most_elements or (
        is_float(x.element) and bits(x.element) == 16 and terms > 256
    ):
        return []

    y = p.partner(shape_of(second), x.element)
    outputs = [p.partner(shape_of(written), x.element)]
    keeps_index = bool(loops) and all(each.exact for each in (x, y, *outputs)) and p.one_in(5)
    outputs += [p.argument(shape_of(written), "i32")] if keeps_index else []
    names = listed(name for name, _ in loops)
    maps = [f"affine_map<({names}) -> ({listed(e for e, _ in each)})>" for each in (first, second, written)]
    maps += maps[2:] * keeps_index
    iterators = listed('"parallel"' if loop in written else '"reduction"' for loop in loops)
    # Upstream drops an output's first values if the payload does not read them, even those it does not write.
    may_overwrite = all(" " not in expression for expression, _ in written) and len(set(written)) == len(
        written
    )
    body = payload(p, x.element, len(loops), keeps_index, may_overwrite)
    name = p.fresh()
    p.write(
        f"{name}:{len(outputs)} = linalg.generic {{indexing_maps = [{listed(maps)}], "
        f"iterator_types = [{iterators}]}}\n    ins({typed([x, y])}) outs({typed(outputs)}) {{\n"
        f"^bb0(%a: {x.element}, %b: {x.element}, %o: {x.element}{', %q: i32' * keeps_index}):\n"
        + "".join(f"  {line}\n" for line in body)
        + f"}} -> ({types(outputs)})"
    )
    p.read.update([x, y, *outputs])
    bound = 2 * (x.bound + 1) * (y.bound + 1) * terms + outputs[0].bound
    results = [dataclasses.replace(each, name=f"{name}#{n}", bound=bound) for n, each in enumerate(outputs)]
    return results if keeps_index else [rounded(results[0])]


def look_up(p: Program) -> list[Value]:
    """A payload that reads a tensor itself, at indices from data and from its loops."""
    x = p.operand(ranks=range(1, 4))
    axis = p.between(0, len(x.shape) - 1)
    shape = with_size(x.shape, axis, p.extent(p.most_elements * x.shape[axis] / x.size))
    loops = [f"d{loop}" for loop in range(len(shape))]
    varying = [loop for loop in range(len(shape)) if loop == axis or p.one_in(2)]
    indices = p.argument(tuple(shape[loop] for loop in varying), "i64", (0, x.shape[axis] - 1))
    output = p.empty(shape, x.element)
    maps = (
        f"affine_map<({listed(loops)}) -> ({listed(each)})>" for each in ([loops[n] for n in varying], loops)
    )
    iterators = listed(['"parallel"'] * len(shape))
    coordinates = (
        f"  %{name} = "
        + ("arith.index_cast %a : i64 to index" if loop == axis else f"linalg.index {loop} : index")
        for loop, name in enumerate(loops)
    )
    lines = [
        f"linalg.generic {{indexing_maps = [{listed(maps)}], iterator_types = [{iterators}]}}",
        f"    ins({typed([indices])}) outs({typed([output])}) {{\n^bb0(%a: i64, %o: {x.element}):",
        *coordinates,
        f"  %r = tensor.extract {x}[{listed('%' + name for name in loops)}] : {x.type}",
        f"  linalg.yield %r : {x.element}\n}} -> {output.type}",
    ]
    return [p.derive("\n".join(lines), [x], shape)]


OPS: dict[Op, int] = {generic: 12, look_up: 2}
