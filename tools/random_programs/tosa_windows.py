"""TOSA's products, convolutions, pools and resizing."""

import dataclasses
import math

from program import FP8, Op, Program, Shape, Value, listed, rounded
from tosa_elements import rescaled

FACTORS = ("f32", "f32", "f16", "bf16", "bf16", "i8", "i8")
SUMS = {"f32": ["f32"], "f16": ["f16", "f32"], "bf16": ["f32"], "i8": ["i32"]}


@dataclasses.dataclass
class Window:
    """How a kernel slides over some axes. Each list has an entry for each axis, and `pad` has two."""

    kernel: list[int]
    stride: list[int]
    dilation: list[int]
    pad: list[int]
    result: list[int]

    def attributes(self, *names: str) -> str:
        return listed(f"{name} = array<i64: {listed(getattr(self, name))}>" for name in names)


def draw_window(p: Program, sizes: Shape, dilates: bool = True, pads: bool = True) -> Window:
    window = Window([], [], [], [], [])
    while len(window.result) < len(sizes):
        kernel, stride = p.pick([1, 2, 3, 3, 3, 5]), p.pick([1, 1, 2, 2, 3])
        dilation = p.pick([1, 1, 2]) if dilates else 1
        pad = [p.between(0, kernel - 1) * pads for _ in range(2)]
        slack = sizes[len(window.result)] + sum(pad) - (kernel - 1) * dilation - 1
        # TOSA wants the last window to end at the edge.
        if slack >= 0 and (slack % stride == 0 or not pads):
            window.kernel.append(kernel)
            window.stride.append(stride)
            window.dilation.append(dilation)
            window.pad += pad
            window.result.append(slack // stride + 1)
    return window


def zero_points(p: Program, element: str) -> list[Value]:
    return [p.constant((1,), element, [p.pick([0, 0, 3, -128]) * (element == "i8")]) for _ in range(2)]


def finished(p: Program, sums: Value, terms: int) -> list[Value]:
    if sums.element == "i32" and p.one_in(2):
        return [rescaled(p, sums, 7 + terms.bit_length() // 2)]
    return [rounded(sums)]


def matmul(p: Program) -> list[Value]:
    x = p.operand(FACTORS * 3 + FP8, [3])
    batch, m, k = x.shape
    n = p.extent(min(p.most_elements / batch / min(m, k), 4 * p.most_points / x.size))
    if batch * m * n > 3 * p.most_elements:
        return []
    y = p.partner((batch, k, n), x.element)
    element = p.pick(SUMS.get(x.element, ["f16"]))
    operands = [x, y, *zero_points(p, x.element)]
    return finished(p, p.tosa("matmul", operands, (batch, m, n), element, bound=x.bound * y.bound * k), k)


def convolution(p: Program) -> list[Value]:
    op = p.pick(["conv2d"] * 5 + ["depthwise_conv2d"] * 2 + ["transpose_conv2d", "conv3d"])
    x = p.operand(FACTORS, [5 if op == "conv3d" else 4])
    batch, channels = x.shape[0], x.shape[-1]
    window = draw_window(p, x.shape[1:-1])
    attributes = window.attributes("pad", "stride", "dilation")
    if op == "transpose_conv2d":
        window.pad = [p.pick([0, 0, 1, -1 if window.kernel[side // 2] > 2 else 0]) for side in range(4)]
        window.result = [
            (x.shape[1 + axis] - 1) * window.stride[axis]
            + sum(window.pad[2 * axis :][:2])
            + window.kernel[axis]
            for axis in range(2)
        ]
        attributes = "out_" + window.attributes("pad", "stride")
    places, taps = batch * math.prod(window.result), math.prod(window.kernel)
    filters = p.extent(min(p.most_elements / places, 8 * p.most_points / places / taps / channels))
    weights, terms = (filters, *window.kernel, channels), taps * channels
    if op == "depthwise_conv2d":
        weights, terms = (*window.kernel, channels, p.pick([1, 1, 2])), taps
        filters = channels * weights[-1]
    if places * filters > 3 * p.most_elements or places * filters * terms > 16 * p.most_points:
        return []
    element = "i32" if x.element == "i8" else x.element
    w = p.partner(weights, x.element)
    operands = [x, w, p.partner((p.pick([filters, filters, 1]),), element), *zero_points(p, x.element)]
    attributes += f", acc_type = {p.pick(SUMS[x.element])}"
    shape = (batch, *window.result, filters)
    return finished(p, p.tosa(op, operands, shape, element, attributes, x.bound * w.bound * terms + 4), terms)


def pool(p: Program) -> list[Value]:
    x = p.operand((*FACTORS, "i16"), [4])
    window = draw_window(p, x.shape[1:3], dilates=False)
    shape = (x.shape[0], *window.result, x.shape[3])
    attributes = window.attributes("kernel", "stride", "pad")
    if math.prod(shape) > 3 * p.most_elements:
        return []
    if p.one_in(2):
        return [p.tosa("max_pool2d", [x], shape, attributes=attributes)]
    attributes += f", acc_type = {p.pick(SUMS.get(x.element, ['i32']))}"
    return [rounded(p.tosa("avg_pool2d", [x, *zero_points(p, x.element)], shape, "", attributes, x.bound))]


def resize(p: Program) -> list[Value]:
    x = p.operand(FACTORS, [4])
    scale: list[int] = []
    sizes = []
    # With a margin, pixels are aligned by their centres.
    margin = p.pick([0, 1])
    for size in x.shape[1:3]:
        up, down = p.pick([(2, 1), (4, 2), (6, 2), (2, 2), (2, 4), (3, 2)])
        span = (size - 1) * up + 2 * margin
        scale += [up, down if span % down == 0 else 1]
        sizes.append(span // scale[-1] + 1)
    shape = (x.shape[0], *sizes, x.shape[3])
    if math.prod(shape) > 3 * p.most_elements:
        return []
    mode = p.pick(["NEAREST_NEIGHBOR", "BILINEAR"])
    element = "i32" if (mode, x.element) == ("BILINEAR", "i8") else x.element
    operands: list[Value | Shape] = [x, tuple(scale), (-margin, -margin), (margin, margin)]
    return [p.tosa("resize", operands, shape, element, f"mode = {mode}")]


def fourier(p: Program) -> list[Value]:
    shape = (p.between(1, 3), 2 ** p.between(0, 3), 2 ** p.between(1, 4))
    x = p.partner(shape, "f32")
    half = Value(p.fresh(), (*shape[:2], shape[2] // 2 + 1), "f32", x.bound * x.size, exact=False)
    p.read.add(x)
    p.write(f"{half}:2 = tosa.rfft2d {x} : ({x.type}) -> ({half.type}, {half.type})")
    return [dataclasses.replace(half, name=f"{half}#{number}") for number in range(2)]


OPS: dict[Op, int] = {matmul: 8, convolution: 9, pool: 4, resize: 2, fourier: 1}
