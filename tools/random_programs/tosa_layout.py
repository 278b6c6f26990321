"""TOSA's ops that move data."""

import math

from program import Op, Program, Value, listed, with_size

RANKS = range(1, 6)


def reshape(p: Program) -> list[Value]:
    x = p.operand()
    return [p.reshaped(x, p.factored(x.size, p.between(0 if x.size == 1 else 1, 5)))]


def transpose(p: Program) -> list[Value]:
    x = p.operand(ranks=range(2, 6))
    order = p.shuffled(range(len(x.shape)))
    order = order[::-1] if order == sorted(order) else order
    shape = tuple(x.shape[axis] for axis in order)
    return [p.tosa("transpose", [x], shape, attributes=f"perms = array<i32: {listed(order)}>")]


def reverse(p: Program) -> list[Value]:
    x = p.operand(ranks=RANKS)
    return [p.tosa("reverse", [x], x.shape, attributes=f"axis = {p.between(0, len(x.shape) - 1)} : i32")]


def cut(p: Program) -> list[Value]:
    x = p.operand(ranks=RANKS)
    shape = tuple(p.pick([size, p.between((size + 1) // 2, size), p.between(1, size)]) for size in x.shape)
    start = tuple(p.between(0, whole - size) for whole, size in zip(x.shape, shape, strict=True))
    return [p.tosa("slice", [x, start, shape], shape)]


def pad(p: Program) -> list[Value]:
    x = p.operand(ranks=RANKS)
    sides = tuple(p.pick([0, 0, 0, 1, 1, 2, 5]) for _ in range(2 * len(x.shape)))
    shape = tuple(size + sum(sides[2 * axis : 2 * axis + 2]) for axis, size in enumerate(x.shape))
    if math.prod(shape) > 3 * p.most_elements:
        return []
    return [p.tosa("pad", [x, sides, p.constant((1,), x.element, [p.number(x.element)])], shape)]


def tile(p: Program) -> list[Value]:
    x = p.operand(ranks=RANKS)
    times = tuple(p.pick([1, 1, 2, 3]) for _ in x.shape)
    if x.size * math.prod(times) > 3 * p.most_elements:
        return []
    return [p.tosa("tile", [x, times], tuple(map(math.prod, zip(x.shape, times, strict=True))))]


def concatenate(p: Program) -> list[Value]:
    x = p.operand(ranks=RANKS)
    axis = p.between(0, len(x.shape) - 1)
    pieces = [x]
    for _ in range(p.pick([1, 1, 2, 3, 6])):
        if sum(piece.size for piece in pieces) < 2 * p.most_elements:
            size = p.pick([x.shape[axis], p.extent(x.shape[axis] + 2)])
            pieces.append(p.partner(with_size(x.shape, axis, size), x.element))
    shape = with_size(x.shape, axis, sum(piece.shape[axis] for piece in pieces))
    return [p.tosa("concat", p.shuffled(pieces), shape, attributes=f"axis = {axis} : i32")]


def gather(p: Program) -> list[Value]:
    x = p.operand(ranks=[3])
    batch, rows, channels = x.shape
    wanted = p.extent(p.most_elements / batch / channels)
    indices = p.argument((batch, wanted), "i32", (0, rows - 1))
    if p.one_in(3):
        indices = p.clamped(p.argument((batch, wanted), "i32", (-2, rows + 1)), 0, rows - 1)
    return [p.tosa("gather", [x, indices], (batch, wanted, channels))]


def scatter(p: Program) -> list[Value]:
    x = p.operand(ranks=[3])
    batch, rows, channels = x.shape
    written = p.extent(min(rows, 200 / batch))
    # No row may be written twice.
    numbers = [row for _ in range(batch) for row in p.random.sample(range(rows), written)]
    indices = p.constant((batch, written), "i32", numbers)
    return [p.tosa("scatter", [x, indices, p.partner((batch, written, channels), x.element)], x.shape)]


OPS: dict[Op, int] = {
    reshape: 4,
    transpose: 5,
    reverse: 2,
    cut: 3,
    pad: 3,
    tile: 2,
    concatenate: 3,
    gather: 3,
    scatter: 1,
}
