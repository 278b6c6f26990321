"""The tensor dialect's views, and arith on whole tensors."""

import math

from program import NUMBERS, TAME, Op, Program, Value, is_float, listed, tensor, with_size


def reshape(p: Program) -> list[Value]:
    x = p.operand(ranks=range(1, 5))
    shape = p.factored(x.size, p.between(1, 4))
    result = tensor(shape, x.element)
    if p.one_in(2) or len(x.shape) == 1 or len(shape) == 1:
        kind = f"tensor<{len(shape)}xindex>"
        sizes = p.let(f"arith.constant dense<{list(shape)}> : {kind}")
        return [p.derive(f"tensor.reshape {x}({sizes}) : ({x.type}, {kind}) -> {result}", [x], shape)]
    flat = tensor([x.size], x.element)
    name = p.let(f"tensor.collapse_shape {x} [{list(range(len(x.shape)))}] : {x.type} into {flat}")
    text = f"tensor.expand_shape {name} [{list(range(len(shape)))}] output_shape {list(shape)}"
    return [p.derive(f"{text} : {flat} into {result}", [x], shape)]


def cut_or_insert(p: Program) -> list[Value]:
    x = p.operand(ranks=range(1, 5))
    offsets: list[int | str] = []
    sizes, strides = [], []
    for size in x.shape:
        offset = p.pick([0, p.between(0, size // 2) % size])
        strides.append(p.pick([1, 1, 1, 2, 3]))
        most = (size - offset - 1) // strides[-1] + 1
        sizes.append(p.pick([most, p.between(1, most)]))
        offsets.append(offset)
        if offset > 0 and p.one_in(6):
            number = p.let(f"tensor.extract {p.argument((), 'i32', (0, offset))}[] : tensor<i32>")
            offsets[-1] = p.let(f"arith.index_cast {number} : i32 to index")
    where = f"{x}[{listed(offsets)}] {sizes} {strides}"
    shape = tuple(size for size in sizes if size > 1) if p.one_in(4) else tuple(sizes)
    if p.one_in(2):
        return [
            p.derive(f"tensor.extract_slice {where} : {x.type} to {tensor(shape, x.element)}", [x], shape)
        ]
    part = p.partner(shape, x.element)
    return [
        p.derive(f"tensor.insert_slice {part} into {where} : {part.type} into {x.type}", [x, part], x.shape)
    ]


def pad(p: Program) -> list[Value]:
    x = p.operand(ranks=range(1, 5))
    low, high = ([p.pick([0, p.extent(4)]) for _ in x.shape] for _ in range(2))
    shape = tuple(sum(parts) for parts in zip(low, x.shape, high, strict=True))
    if math.prod(shape) > 3 * p.most_elements:
        return []
    filler = p.scalar(p.number(x.element), x.element)
    coordinates = listed(f"{p.fresh()}: index" for _ in shape)
    body = f"{{\n^bb0({coordinates}):\n  tensor.yield {filler} : {x.element}\n}}"
    text = f"tensor.pad {x} low{low} high{high} {body} : {x.type} to {tensor(shape, x.element)}"
    return [p.derive(text, [x], shape, bound=max(x.bound, 1))]


def arithmetic(p: Program) -> list[Value]:
    x = p.operand(NUMBERS)
    if p.one_in(3):
        op = p.pick(
            ["divf"] if is_float(x.element) else ["divsi", "remsi", "remui", "floordivsi", "ceildivsi"]
        )
        y = p.argument(x.shape, x.element, (1, 9))
        return [p.derive(f"arith.{op} {x}, {y} : {x.type}", [x, y], x.shape, bound=x.bound)]
    y = p.partner(x.shape, x.element)
    op = p.pick(["mulf", "addf", "minimumf"] if is_float(x.element) else ["muli", "subi", "maxui"])
    bound = max(x.bound * y.bound, x.bound + y.bound)
    return [p.derive(f"arith.{op} {x}, {y} : {x.type}", [x, y], x.shape, bound=bound)]


def tiled(p: Program) -> list[Value]:
    """A loop over slices, as upstream's tiling writes it."""
    x = p.operand(NUMBERS, range(1, 4))
    into = p.partner(x.shape, x.element)
    axis = p.between(0, len(x.shape) - 1)
    length = x.shape[axis]
    step = p.pick([size for size in range(1, length + 1) if length % size == 0 and length <= 40 * size])
    at, whole, part, changed = (p.fresh() for _ in range(4))
    sizes = with_size(x.shape, axis, step)
    offsets = listed(at if each == axis else 0 for each in range(len(sizes)))
    where, kind = f"[{offsets}] {list(sizes)} {[1] * len(sizes)}", tensor(sizes, x.element)
    insertion = f"{changed} into {whole}{where} : {kind} into {x.type}"
    body = (
        f"  {part} = tensor.extract_slice {x}{where} : {x.type} to {kind}\n"
        f"  {changed} = arith.{'addf' if is_float(x.element) else 'muli'} {part}, {part} : {kind}\n"
    )
    # Some loops leave the first slice as it was.
    first = step * (step < length and p.one_in(3))
    if p.one_in(2):
        text = f"scf.forall ({at}) = ({first}) to ({length}) step ({step}) shared_outs({whole} = {into})"
        end = f"  scf.forall.in_parallel {{\n    tensor.parallel_insert_slice {insertion}\n  }}"
    else:
        start, stop, by = (p.let(f"arith.constant {number} : index") for number in (first, length, step))
        text = f"scf.for {at} = {start} to {stop} step {by} iter_args({whole} = {into})"
        end = f"  {whole}.next = tensor.insert_slice {insertion}\n  scf.yield {whole}.next : {x.type}"
    return [p.derive(f"{text} -> ({x.type}) {{\n{body}{end}\n}}", [x, into], x.shape, bound=2 * TAME)]


OPS: dict[Op, int] = {tiled: 2, reshape: 2, cut_or_insert: 5, pad: 2, arithmetic: 3}
