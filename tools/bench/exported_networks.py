"""BERT's encoder layer and ResNet's bottleneck block in TOSA, in the forms that exporters give.

From PyTorch that is flat code, weights that are transposed in the program, channels first, and batch norms
of their own. In i8 the block has TensorFlow Lite's form, with zero points and a rescale after each sum.
"""

import array
import dataclasses
import math
import random
from collections.abc import Sequence


@dataclasses.dataclass(frozen=True)
class Tensor:
    name: str
    shape: Sequence[int]
    element: str

    @property
    def type(self) -> str:
        if self.element == "shape":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}>"


class Function:
    def __init__(self, element: str, holds_weights: bool) -> None:
        self.element = element
        self.holds_weights = holds_weights
        self.lines: list[str] = []
        self.parameters: dict[str, tuple[Tensor, float, float]] = {}
        self.resources: list[str] = []

    def op(
        self, op: str, *inputs: Tensor, shape: Sequence[int] = (), element: str = "", how: str = ""
    ) -> Tensor:
        """By default the result has the shape of the largest input, and the type of the first."""
        shape = shape or max(
            (each.shape for each in inputs), key=lambda sizes: (len(sizes), math.prod(sizes))
        )
        result = Tensor(f"%{len(self.lines)}", shape, element or inputs[0].element)
        names, types = (", ".join(getattr(each, part) for each in inputs) for part in ("name", "type"))
        self.lines.append(f'  {result.name} = "tosa.{op}"({names}) {{{how}}} : ({types}) -> {result.type}\n')
        return result

    def constant(self, values: str, shape: Sequence[int], element: str) -> Tensor:
        how = f"values = {values} : {Tensor('', shape, element).type}"
        return self.op("const", shape=shape, element=element, how=how)

    def number(self, value: float, like: Tensor, rank: int = 0) -> Tensor:
        text = int(value) if like.element.startswith("i") else f"{value:.9e}"
        return self.constant(f"dense<{text}>", [1] * (rank or len(like.shape)), like.element)

    def argument(self, shape: Sequence[int], least: float, greatest: float, element: str = "") -> Tensor:
        tensor = Tensor(f"%arg{len(self.parameters)}", shape, element or self.element)
        self.parameters[tensor.name[1:]] = tensor, least, greatest
        return tensor

    def weight(self, shape: Sequence[int], least: float, greatest: float, element: str = "") -> Tensor:
        element = element or self.element
        if not self.holds_weights:
            return self.argument(shape, least, greatest, element)
        draw = random.Random(len(self.resources)).random
        values = (least + (greatest - least) * draw() for _ in range(math.prod(shape)))
        if element.startswith("i"):
            data = array.array("b" if element == "i8" else "i", [round(value) for value in values]).tobytes()
        else:
            data = array.array("f", values).tobytes()
            data = memoryview(data).cast("H")[1::2].tobytes() if element == "bf16" else data
        self.resources.append(f'weight{len(self.resources)}: "0x04000000{data.hex()}"')
        return self.constant(f"dense_resource<weight{len(self.resources) - 1}>", shape, element)

    def sizes(self, sizes: Sequence[int]) -> Tensor:
        how = f"values = dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
        return self.op("const_shape", shape=[len(sizes)], element="shape", how=how)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.op("reshape", x, self.sizes(shape), shape=shape)

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        how = f"perms = array<i32: {', '.join(map(str, order))}>"
        return self.op("transpose", x, shape=[x.shape[axis] for axis in order], how=how)

    def cast(self, x: Tensor, element: str) -> Tensor:
        return x if x.element == element else self.op("cast", x, element=element)

    def times(self, x: Tensor, y: Tensor | float) -> Tensor:
        factor = y if isinstance(y, Tensor) else self.number(y, x)
        return self.op("mul", x, factor, self.constant("dense<0>", [1], "i8"))

    def reduce(self, op: str, x: Tensor) -> Tensor:
        return self.op(f"reduce_{op}", x, shape=[*x.shape[:-1], 1], how=f"axis = {len(x.shape) - 1} : i32")

    def files(self, result: Tensor) -> dict[str, object]:
        parameters = ", ".join(f"{tensor.name}: {tensor.type}" for tensor, _, _ in self.parameters.values())
        text = f"func.func @forward({parameters}) -> {result.type} {{\n{''.join(self.lines)}"
        text += f"  return {result.name} : {result.type}\n}}\n"
        if self.resources:
            text += f"{{-# dialect_resources: {{builtin: {{{', '.join(self.resources)}}}}} #-}}\n"
        buffers = {name: {"init": "random", "range": ends} for name, (_, *ends) in self.parameters.items()}
        calls = [{"args": list(buffers), "results": ["y"]}]
        return {
            "program.mlir": text,
            "workload.json": {"program": "program.mlir", "buffers": buffers, "calls": calls},
        }


def matmul(f: Function, a: Tensor, b: Tensor) -> Tensor:
    zero = f.number(0, a, rank=1)
    return f.cast(
        f.op("matmul", a, b, zero, zero, shape=[*a.shape[:2], b.shape[2]], element="f32"), a.element
    )


def linear(f: Function, x: Tensor, outputs: int) -> Tensor:
    inputs = x.shape[-1]
    size = math.sqrt(3 / inputs)
    weights = f.reshape(f.transpose(f.weight([outputs, inputs], -size, size), 1, 0), 1, inputs, outputs)
    return f.op("add", matmul(f, x, weights), f.reshape(f.weight([outputs], -0.2, 0.2), 1, 1, outputs))


def layer_norm(f: Function, narrow: Tensor) -> Tensor:
    x, width = f.cast(narrow, "f32"), narrow.shape[-1]
    centred = f.op("sub", x, f.times(f.reduce("sum", x), 1 / width))
    variance = f.times(f.reduce("sum", f.times(centred, centred)), 1 / width)
    unit = f.times(centred, f.op("rsqrt", f.op("add", variance, f.number(1e-12, x))))
    gain, offset = (f.reshape(f.weight([width], *ends), 1, 1, width) for ends in ((0.5, 1.5), (-0.2, 0.2)))
    return f.op("add", f.times(f.cast(unit, narrow.element), gain), offset)


def encoder_layer(f: Function, x: Tensor, heads: int) -> Tensor:
    _, tokens, width = x.shape
    split = (1, tokens, heads, width // heads)
    q, k, v = (f.transpose(f.reshape(linear(f, x, width), *split), 0, 2, 1, 3) for _ in range(3))
    q, k, v = (f.reshape(each, *each.shape[1:]) for each in (q, f.transpose(k, 0, 1, 3, 2), v))
    scores = f.times(f.reshape(matmul(f, q, k), 1, heads, tokens, tokens), split[3] ** -0.5)
    scores = f.cast(f.op("add", scores, f.argument([1, 1, 1, tokens], -1, 0)), "f32")
    weights = f.op("exp", f.op("sub", scores, f.reduce("max", scores)))
    shares = f.cast(f.times(weights, f.op("reciprocal", f.reduce("sum", weights))), x.element)
    mixed = f.reshape(matmul(f, f.reshape(shares, heads, tokens, tokens), v), 1, *v.shape)
    attended = linear(f, f.reshape(f.transpose(mixed, 0, 2, 1, 3), *x.shape), width)
    middle = layer_norm(f, f.op("add", attended, x))
    raised = linear(f, middle, 4 * width)
    gate = f.times(f.op("add", f.op("erf", f.times(raised, 0.5**0.5)), f.number(1, x)), 0.5)
    return layer_norm(f, f.op("add", linear(f, f.times(raised, gate), width), middle))


def bert(
    element: str, holds_weights: bool, tokens: int = 128, width: int = 768, heads: int = 12, layers: int = 1
) -> dict[str, object]:
    f = Function(element, holds_weights)
    x = f.argument([1, tokens, width], -1.7, 1.7)
    for _ in range(layers):
        x = encoder_layer(f, x, heads)
    return f.files(x)


def convolve(
    f: Function, x: Tensor, weights: Tensor, bias: Tensor, stride: int, zero_point: int = 0
) -> Tensor:
    """Channels are last. The last window must end at the edge, so some padding or input is left out."""
    filters, kernel = weights.shape[:2]
    before = kernel // 2
    size = (x.shape[1] - 1) // stride + 1
    after = (size - 1) * stride + kernel - before - x.shape[1]
    if after < 0:
        cropped = [1, x.shape[1] + after, x.shape[2] + after, x.shape[3]]
        x, after = f.op("slice", x, f.sizes([0] * 4), f.sizes(cropped), shape=cropped), 0
    how = (
        f"pad = array<i64: {before}, {after}, {before}, {after}>, stride = array<i64: {stride}, {stride}>, "
        f"dilation = array<i64: 1, 1>, acc_type = {'i32' if x.element == 'i8' else 'f32'}"
    )
    inputs = x, weights, bias, f.number(zero_point, x, rank=1), f.number(0, x, rank=1)
    return f.op("conv2d", *inputs, shape=[1, size, size, filters], element=bias.element, how=how)


def float_stage(f: Function, x: Tensor, filters: int, kernel: int, stride: int) -> Tensor:
    size = math.sqrt(6 / (x.shape[1] * kernel**2))
    weights = f.transpose(f.weight([filters, x.shape[1], kernel, kernel], -size, size), 0, 2, 3, 1)
    bias = f.constant("dense<0.0>", [filters], x.element)
    y = f.transpose(convolve(f, f.transpose(x, 0, 2, 3, 1), weights, bias, stride), 0, 3, 1, 2)
    mean, variance, offset, gain = (
        f.reshape(f.weight([filters], *ends), 1, filters, 1, 1) for ends in 2 * [(-0.2, 0.2), (0.5, 1.5)]
    )
    scale = f.op("rsqrt", f.op("add", variance, f.number(1e-5, y)))
    return f.op("add", f.times(f.times(f.op("sub", y, mean), scale), gain), offset)


def rescale(
    f: Function, x: Tensor, element: str, shift: int, zero_points: tuple[int, int], channels: int = 1
) -> Tensor:
    factors = f.constant(
        f"dense<{[2**30 + 997 * 1009 * (each % 999) for each in range(channels)]}>", [channels], "i32"
    )
    shifts = f.constant(f"dense<{30 + shift}>", [channels], "i8")
    zeros = (
        f.constant(f"dense<{zero}>", [1], kind)
        for zero, kind in zip(zero_points, (x.element, element), strict=True)
    )
    how = (
        "scale32 = true, rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>, "
        f"per_channel = {str(channels > 1).lower()}, input_unsigned = false, output_unsigned = false"
    )
    return f.op("rescale", x, factors, shifts, *zeros, element=element, how=how)


def integer_stage(f: Function, x: Tensor, filters: int, kernel: int, stride: int) -> Tensor:
    weights = f.weight([filters, kernel, kernel, x.shape[3]], -127, 127)
    sums = convolve(f, x, weights, f.weight([filters], -9999, 9999, "i32"), stride, zero_point=-20)
    return rescale(f, sums, "i8", 6 + (kernel**2 * x.shape[3]).bit_length() // 2, (0, -20), filters)


def resnet(
    element: str, holds_weights: bool, size: int = 56, channels: int = 256, stride: int = 1
) -> dict[str, object]:
    """With a stride the block doubles the channels, and has a projection."""
    f = Function(element, holds_weights)
    is_integer = element == "i8"
    stage = integer_stage if is_integer else float_stage

    def relu(x: Tensor) -> Tensor:
        least, greatest = ("-20", "127") if is_integer else ("0.0", "3.0e38")
        return f.op("clamp", x, how=f"min_val = {least} : {element}, max_val = {greatest} : {element}")

    x = (
        f.argument([1, size, size, channels], -20, 127)
        if is_integer
        else f.argument([1, channels, size, size], 0, 2)
    )
    outputs = channels * stride
    y = relu(stage(f, relu(stage(f, x, outputs // 4, 1, 1)), outputs // 4, 3, stride))
    pair = [stage(f, y, outputs, 1, 1), stage(f, x, outputs, 1, stride) if stride > 1 else x]
    if not is_integer:
        return f.files(relu(f.op("add", *pair)))
    total = f.op("add", *(rescale(f, each, "i32", -20, (-20, 0)) for each in pair))
    return f.files(relu(rescale(f, total, "i8", 21, (0, -20))))
