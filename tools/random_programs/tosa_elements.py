"""TOSA's elementwise ops and reductions."""

import math

from program import (
    ANY,
    FLOATS,
    INTEGERS,
    NUMBERS,
    TAME,
    Op,
    Program,
    Shape,
    Value,
    bits,
    is_float,
    rounded,
    with_size,
)

ARITHMETIC = (*NUMBERS, "i1")


def joined(*shapes: Shape) -> Shape:
    return tuple(max(sizes) for sizes in zip(*shapes, strict=True))


def beside(p: Program, x: Value, element: str = "") -> Value:
    """An operand that is broadcast to x, or x to it, or both."""
    shape = x.shape
    for axis, size in enumerate(shape) if p.one_in(2) else ():
        if p.one_in(2):
            room = p.most_elements / math.prod(joined(shape, x.shape))
            shape = with_size(shape, axis, 1 if size > 1 else p.extent(room))
    return p.partner(shape, element or x.element)


def broadcast(p: Program, op: str, operands: list[Value], element: str = "", bound: float = 0) -> Value:
    shape = joined(*(operand.shape for operand in operands))
    shift = (
        [p.constant((1,), "i8", [p.pick([0, 0, 3]) if operands[0].element == "i32" else 0])]
        if op == "mul"
        else []
    )
    return p.tosa(op, operands + shift, shape, element, bound=bound)


def positive(p: Program, x: Value) -> Value:
    return p.clamped(p.tosa("abs", [x], x.shape), 0.25, 4)


def binary(p: Program) -> list[Value]:
    x = p.operand(ARITHMETIC)
    pair = p.shuffled([x, beside(p, x)])
    if x.element == "i1":
        return [broadcast(p, p.pick(["logical_and", "logical_or", "logical_xor"]), pair)]
    bitwise = [] if is_float(x.element) else ["bitwise_and", "bitwise_or", "bitwise_xor"]
    op = p.pick(["add", "add", "sub", "mul", "mul", "maximum", "minimum", *bitwise])
    widens = op == "mul" and x.element in ("i8", "i16")
    bound = pair[0].bound * pair[1].bound if op == "mul" else pair[0].bound + pair[1].bound
    return [broadcast(p, op, pair, "i32" if widens else "", bound)]


def divide_or_shift(p: Program) -> list[Value]:
    op = p.pick(["intdiv", "logical_left_shift", "logical_right_shift", "arithmetic_right_shift"])
    x = p.operand(["i32"] if op == "intdiv" else INTEGERS)
    shape = tuple(p.pick([size, size, 1]) for size in x.shape)
    by = p.argument(shape, x.element, (1, 40) if op == "intdiv" else (0, min(bits(x.element), 12) - 1))
    rounds = f"round = {p.pick(['true', 'false'])}" if op == "arithmetic_right_shift" else ""
    return [p.tosa(op, [x, by], x.shape, attributes=rounds)]


def unary(p: Program) -> list[Value]:
    x = p.operand(ARITHMETIC)
    if x.element == "i1":
        return [p.tosa("logical_not", [x], x.shape)]
    own = (["floor", "ceil"] if x.exact else []) if is_float(x.element) else ["bitwise_not", "clz"]
    op = p.pick(["abs", "negate", "clamp", "clamp", "identity", *own])
    if op == "clamp":
        return [
            p.clamped(x, *p.pick([(0, 3), (-0.5, 0.75)] if is_float(x.element) else [(0, 127), (-99, 60)]))
        ]
    if op == "negate":
        zeros = [p.constant((1,), x.element, [p.between(-9, 9) * (x.element == "i8")]) for _ in range(2)]
        return [p.tosa(op, [x, *zeros], x.shape)]
    return [p.tosa(op, [x], x.shape, bound=math.ceil(x.bound))]


def function(p: Program) -> list[Value]:
    x = p.operand(FLOATS)
    op = p.pick(["exp", "tanh", "sigmoid", "erf", "sin", "cos", "log", "rsqrt", "reciprocal", "pow"])
    if op == "pow":
        return [rounded(broadcast(p, op, [positive(p, x), p.argument(x.shape, x.element)], bound=4))]
    if op in ("log", "rsqrt", "reciprocal"):
        return [rounded(p.tosa(op, [positive(p, x)], x.shape, bound=4))]
    return [rounded(p.tosa(op, [x], x.shape, bound=math.exp(x.bound) if op == "exp" else 1))]


def compare(p: Program) -> list[Value]:
    x = p.operand(NUMBERS, exact=True)
    y = beside(p, x)
    op = p.pick(["equal", "greater", "greater", "greater_equal"])
    return [broadcast(p, op, [x, y if y.exact else p.argument(y.shape, y.element)], "i1")]


def select(p: Program) -> list[Value]:
    x = p.operand(ARITHMETIC)
    other = p.partner(tuple(p.pick([size, size, 1]) for size in x.shape), x.element)
    return [broadcast(p, "select", [beside(p, x, "i1"), *p.shuffled([x, other])], x.element)]


def cast(p: Program) -> list[Value]:
    x = p.operand()
    return [p.cast(x, p.pick([each for each in ANY if each != x.element and (x.exact or is_float(each))]))]


def rescaled(p: Program, x: Value, shift: int) -> Value:
    """Divides by about 2^shift."""
    per_channel = bool(x.shape) and x.shape[-1] <= 75 and p.one_in(2)
    channels = x.shape[-1] if per_channel else 1
    wide = not p.one_in(4)
    top = 30 if wide else 14
    factors = [p.between(2**top, 2 ** (top + 1) - 1) for _ in range(channels)]
    element = p.pick(["i8", "i8", "i16", "i32"])
    operands = [
        x,
        p.constant((channels,), "i32" if wide else "i16", factors),
        p.constant((channels,), "i8", [top + shift + p.between(0, 1) for _ in range(channels)]),
        *(p.constant((1,), each, [p.between(-20, 20) * (each == "i8")]) for each in (x.element, element)),
    ]
    attributes = (
        f"scale32 = {str(wide).lower()}, per_channel = {str(per_channel).lower()}, "
        f"rounding_mode = {p.pick(['SINGLE', 'DOUBLE']) if wide else 'SINGLE'}_ROUND, "
        "input_unsigned = false, output_unsigned = false"
    )
    return p.tosa("rescale", operands, x.shape, element, attributes)


def rescale(p: Program) -> list[Value]:
    x = p.operand(["i8", "i16", "i32", "i32"], range(1, 5))
    return [rescaled(p, x, {"i8": 1, "i16": 3, "i32": 7}[x.element])]


def unsigned(p: Program) -> list[Value]:
    """An image's bytes, as a quantised network begins with."""
    x = p.argument(p.shape(p.between(1, 4)), "ui8", (0, 255))
    numbers = (("i32", p.between(2**29, 2**30)), ("i8", 30), ("ui8", p.pick([0, 128])), ("i8", -9))
    attributes = (
        "scale32 = true, per_channel = false, rounding_mode = SINGLE_ROUND, "
        "input_unsigned = true, output_unsigned = false"
    )
    operands = [x, *(p.constant((1,), element, [number]) for element, number in numbers)]
    return [p.tosa("rescale", operands, x.shape, "i8", attributes)]


def not_finite(p: Program) -> list[Value]:
    """Shows an op some NaNs or infinities, and makes its result finite again."""
    x = p.operand(FLOATS, range(1, 5), exact=True)
    ones = (1,) * len(x.shape)
    rare = broadcast(
        p, "greater", [p.argument(x.shape, "i8"), p.constant(ones, "i8", [p.pick([0, 120])])], "i1"
    )
    odd = p.constant(ones, x.element, [p.pick([math.nan, math.nan, math.inf, -math.inf])])
    x = broadcast(p, "select", [rare, odd, x], x.element, bound=TAME)
    mode = f"nan_mode = {p.pick(['PROPAGATE', 'IGNORE'])}"
    axis = p.between(0, len(x.shape) - 1)
    along = f"axis = {axis} : i32, {mode}"
    match op := p.pick(["maximum", "minimum", "reduce_max", "reduce_min", "argmax", "tanh", "sigmoid"]):
        case "argmax":
            return [p.tosa(op, [x], x.shape[:axis] + x.shape[axis + 1 :], "i32", along)]
        case "reduce_max" | "reduce_min":
            y = p.tosa(op, [x], with_size(x.shape, axis, 1), attributes=along)
        case "tanh" | "sigmoid":
            y = rounded(p.tosa(op, [x], x.shape))
        case _:
            y = p.tosa(op, p.shuffled([x, p.argument(x.shape, x.element)]), x.shape, attributes=mode)
    is_number = p.tosa("equal", [y, y], y.shape, "i1")
    operands = [is_number, p.clamped(y, -3, 3), p.constant(ones, x.element, [TAME])]
    return [broadcast(p, "select", operands, x.element)]


def table(p: Program) -> list[Value]:
    x = p.operand(["i8", "i16"], range(1, 5))
    entries = p.argument((256 if x.element == "i8" else 513,), x.element)
    return [p.tosa("table", [x, entries], x.shape, "i8" if x.element == "i8" else "i32")]


def reduce(p: Program) -> list[Value]:
    x = p.operand(ARITHMETIC, range(1, 5))
    axis = p.between(0, len(x.shape) - 1)
    length = x.shape[axis]
    ops = ["sum", "sum", "max", "min"] + ["product"] * (length <= 5)
    op = p.pick(["all", "any"] if x.element == "i1" else ops)
    bound = {"sum": x.bound * length, "product": x.bound ** min(length, 5)}.get(op, x.bound)
    result = p.tosa(f"reduce_{op}", [x], with_size(x.shape, axis, 1), "", f"axis = {axis} : i32", bound)
    result = rounded(result) if op in ("sum", "product") else result
    if op == "product" or x.element == "i1" or not p.one_in(3):
        return [result]
    # As a softmax or a norm does.
    return [broadcast(p, "sub", [x, result], bound=x.bound + bound)]


def argmax(p: Program) -> list[Value]:
    x = p.operand(NUMBERS, range(1, 5), exact=True)
    axis = p.between(0, len(x.shape) - 1)
    return [p.tosa("argmax", [x], x.shape[:axis] + x.shape[axis + 1 :], "i32", f"axis = {axis} : i32")]


OPS: dict[Op, int] = {
    binary: 10,
    divide_or_shift: 2,
    unary: 4,
    function: 5,
    compare: 2,
    select: 2,
    cast: 4,
    rescale: 3,
    unsigned: 1,
    not_finite: 3,
    table: 1,
    reduce: 7,
    argmax: 2,
}
