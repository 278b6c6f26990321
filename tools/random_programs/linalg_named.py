"""The named ops of linalg."""

import math

from program import (
    FLOATS,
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
)
from tosa_windows import draw_window

# A letter for each loop of the two inputs and the output.
PRODUCTS = (
    ("matmul", "mk kn mn"),
    ("matmul", "mk kn mn"),
    ("batch_matmul", "bmk bkn bmn"),
    ("batch_reduce_matmul", "bmk bkn mn"),
    ("matvec", "mk k m"),
    ("vecmat", "k kn n"),
    ("batch_matvec", "bmk bk bm"),
    ("dot", "k k "),
    ("mmt4d", "mkab nkcb mnac"),
    ("contract", "mk nk mn"),
    ("contract", "km kn nm"),
    ("contract", "mbk nbk bmn"),
    ("contract", "makb kbn anm"),
)
# Here a capital is an axis that a window slides along, and its small letter the window's.
WINDOWS = (
    ("conv_1d_nwc_wcf", "nWc wcf nWf"),
    ("conv_1d_ncw_fcw", "ncW fcw nfW"),
    ("conv_2d_nhwc_hwcf", "nHWc hwcf nHWf"),
    ("conv_2d_nchw_fchw", "ncHW fchw nfHW"),
    ("conv_2d_ngchw_gfchw", "ngcHW gfchw ngfHW"),
    ("depthwise_conv_2d_nhwc_hwc", "nHWc hwc nHWc"),
    ("depthwise_conv_2d_nchw_chw", "ncHW chw ncHW"),
    ("pooling_nhwc_sum", "nHWc hw nHWc"),
    ("pooling_nhwc_min", "nHWc hw nHWc"),
    ("pooling_nchw_max", "ncHW hw ncHW"),
)
WIDER = {"i8": "i32", "i16": "i32", "f16": "f32", "bf16": "f32"}


def named(p: Program, op: str, inputs: list[Value], output: Value, bound: float = 0) -> Value:
    text = f"linalg.{op} ins({typed(inputs)}) outs({typed([output])}) -> {output.type}"
    return p.derive(text, [*inputs, output], output.shape, output.element, bound)


def shape_of(letters: str, sizes: dict[str, int]) -> Shape:
    return tuple(sizes[letter] for letter in letters)


def accumulated(p: Program, op: str, x: Value, layouts: list[str], sizes: dict[str, int]) -> list[Value]:
    """Draws the loops that have no size yet, and adds to an output."""
    for letter in layouts[1] + layouts[2]:
        if letter not in sizes:
            known = math.prod(sizes.get(each, 1) for each in layouts[2])
            sizes[letter] = p.extent(
                min(p.most_elements / known, 4 * p.most_points / math.prod(sizes.values()))
            )
    shape = shape_of(layouts[2], sizes)
    y = p.partner(shape_of(layouts[1], sizes), x.element)
    terms = math.prod(sizes.values()) // math.prod(shape)
    # A long sum in 16 bits could be anything.
    widens = terms > 64 or not p.one_in(4)
    output = p.initial(shape, WIDER.get(x.element, x.element) if widens else x.element)
    return [rounded(named(p, op, [x, y], output, x.bound * max(y.bound, 1) * terms + output.bound))]


def product(p: Program) -> list[Value]:
    op, letters = p.pick(PRODUCTS)
    layouts = letters.split(" ")
    x = p.operand(NUMBERS, [len(layouts[0])])
    if op == "contract":
        loops = listed(dict.fromkeys(layouts[2] + layouts[0]))
        op += f" indexing_maps = [{listed(f'affine_map<({loops}) -> ({listed(each)})>' for each in layouts)}]"
    return accumulated(p, op, x, layouts, dict(zip(layouts[0], x.shape, strict=True)))


def slide(p: Program) -> list[Value]:
    op, letters = p.pick(WINDOWS)
    layouts = letters.split(" ")
    x = p.operand(NUMBERS, [len(layouts[0])])
    sizes = dict(zip(layouts[0], x.shape, strict=True))
    axes = "".join(filter(str.isupper, layouts[0]))
    window = draw_window(p, shape_of(axes, sizes), pads=False)
    sizes |= zip(axes + axes.lower(), window.result + window.kernel, strict=True)
    steps = (f"dense<{each}> : tensor<{len(axes)}xi64>" for each in (window.stride, window.dilation))
    return accumulated(p, "{} {{strides = {}, dilations = {}}}".format(op, *steps), x, layouts, sizes)


def elementwise(p: Program) -> list[Value]:
    x = p.operand(NUMBERS)
    output = p.empty(x.shape, x.element)
    if is_float(x.element) and p.one_in(3):
        op = p.pick(["abs", "negf", "square", "tanh", "erf", "exp"])
        return [rounded(named(p, op, [x], output, math.exp(x.bound)))]
    if p.one_in(6):
        wider = [
            each for each in NUMBERS if is_float(each) == is_float(x.element) and bits(each) > bits(x.element)
        ]
        return [named(p, "copy", [x], p.empty(x.shape, p.pick([x.element, *wider])))]
    y = p.partner(x.shape, x.element)
    if p.one_in(6):
        return [named(p, "select", [p.partner(x.shape, "i1"), x, y], output)]
    bound = max(x.bound * y.bound, x.bound + y.bound)
    return [named(p, p.pick(["add", "sub", "mul", "max", "min"]), [x, y], output, bound)]


def rearrange(p: Program) -> list[Value]:
    x = p.operand(ranks=range(4))
    if len(x.shape) > 1 and p.one_in(2):
        order = p.shuffled(range(len(x.shape)))
        op, shape, how = "transpose", tuple(x.shape[axis] for axis in order), f"permutation = {order}"
    else:
        axis = p.between(0, len(x.shape))
        shape = (*x.shape[:axis], p.extent(2 * p.most_elements / x.size), *x.shape[axis:])
        op, how = "broadcast", f"dimensions = [{axis}]"
    output = p.empty(shape, x.element)
    return [p.derive(f"linalg.{op} ins({typed([x])}) outs({typed([output])}) {how}", [x], shape)]


def reduce(p: Program) -> list[Value]:
    x = p.operand(NUMBERS, range(1, 5))
    axes = sorted(p.random.sample(range(len(x.shape)), p.between(1, len(x.shape))))
    output = p.initial(tuple(size for axis, size in enumerate(x.shape) if axis not in axes), x.element)
    terms = x.size // output.size
    floats = ["maximumf", "minnumf"] + ["addf", "addf"] * (terms <= 256 or bits(x.element) > 16)
    op = p.pick(floats if is_float(x.element) else ["addi", "addi", "maxsi", "minui", "xori"])
    text = f"linalg.reduce {{ arith.{op} }} ins({typed([x])}) outs({typed([output])}) dimensions = {axes}"
    if op != "addf":
        return [p.derive(text, [x, output], output.shape)]
    return [rounded(p.derive(text, [x, output], output.shape, bound=x.bound * terms + output.bound))]


def softmax(p: Program) -> list[Value]:
    x = p.operand(FLOATS, range(1, 5))
    op = f"softmax dimension({p.between(0, len(x.shape) - 1)})"
    return [rounded(named(p, op, [x], p.empty(x.shape, x.element), 1))]


def pack(p: Program) -> list[Value]:
    x = p.operand(NUMBERS, range(1, 4))
    axes = p.random.sample(range(len(x.shape)), p.between(1, len(x.shape)))
    tiles = {axis: p.extent(min(x.shape[axis] + 1, 16)) for axis in axes}
    shape = (*(-(-size // tiles.get(axis, 1)) for axis, size in enumerate(x.shape)), *tiles.values())
    how = f"inner_dims_pos = {axes} inner_tiles = {list(tiles.values())}"
    padding = f"padding_value({p.scalar(p.number(x.element), x.element)} : {x.element})"
    output = p.empty(shape, x.element)
    packed = p.derive(
        f"linalg.pack {x} {padding} {how} into {output} : {x.type} -> {output.type}", [x], shape
    )
    if p.one_in(2):
        return [packed]
    y = p.partner(shape, x.element)
    total = named(p, "add", [packed, y], p.empty(shape, x.element), packed.bound + y.bound)
    output = p.empty(x.shape, x.element)
    return [
        p.derive(f"linalg.unpack {total} {how} into {output} : {total.type} -> {x.type}", [total], x.shape)
    ]


OPS: dict[Op, int] = {product: 7, slide: 5, elementwise: 4, rearrange: 3, reduce: 3, softmax: 2, pack: 1}
