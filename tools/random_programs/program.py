"""A function in MLIR while it is drawn, and what is known about its values."""

import dataclasses
import math
import random
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
Shape = tuple[int, ...]

# A type is listed as often as it should be drawn.
FLOATS = ("f32", "f32", "f32", "f16", "bf16", "bf16", "f64")
INTEGERS = ("i32", "i32", "i32", "i8", "i8", "i16", "i64")
NUMBERS = FLOATS + INTEGERS
FP8 = ("f8E4M3FN", "f8E5M2")
ANY = NUMBERS + NUMBERS + FP8 + ("i1", "i1")

RANGES: dict[str, tuple[int, int]] = {
    "i1": (0, 1),
    "i8": (-128, 127),
    "i16": (-999, 999),
    "i32": (-9999, 9999),
    "i64": (-(2**33), 2**33),
}
EXTENTS = (1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 20, 32, 33, 64, 75, 128, 251, 1031, 4099)
# No operand is larger, so that no sum of products overflows an f16.
TAME = 4.0


def is_float(element: str) -> bool:
    return element.startswith(("f", "bf"))


def bits(element: str) -> int:
    return 8 if element in FP8 else int(element.lstrip("bfi"))


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def tensor(shape: Iterable[object], element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def literal(number: float, element: str) -> str:
    if element == "i1":
        return "true" if number else "false"
    if not math.isfinite(number):
        fraction = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}[element]
        sign = 1 << bits(element) - 1
        return hex(sign - (1 << fraction - math.isnan(number)) + sign * (number < 0))
    return f"{number:.9e}" if is_float(element) else str(int(number))


def with_size(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


@dataclasses.dataclass(frozen=True)
class Value:
    name: str
    shape: Shape
    element: str
    # Of a float's magnitude.
    bound: float = 1
    # Whether every machine gives the same bits. Only then may it decide a comparison or become an integer.
    exact: bool = True

    def __str__(self) -> str:
        return self.name

    @property
    def type(self) -> str:
        return tensor(self.shape, self.element)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def types(values: Iterable[Value]) -> str:
    return listed(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{listed(values)} : {types(values)}"


class Program:
    def __init__(self, seed: int, scale: int) -> None:
        self.random = random.Random(seed)
        # Most programs are small. The others need several tiles, blocks or steps.
        self.most_elements = scale * self.pick([60, 400, 400, 2000, 2000, 2000, 2000, 20000])
        self.most_points = 16 * self.most_elements
        self.lines: list[str] = []
        self.arguments: dict[Value, tuple[float, float]] = {}
        # The results of the ops that were drawn, as far as they are in scope.
        self.values: list[Value] = []
        self.read: set[Value] = set()
        self.depth = 0
        self.names = 0

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def between(self, least: int, greatest: int) -> int:
        return self.random.randint(least, greatest)

    def one_in(self, odds: int) -> bool:
        return self.random.randrange(odds) == 0

    def shuffled(self, items: Iterable[T]) -> list[T]:
        order = list(items)
        self.random.shuffle(order)
        return order

    def extent(self, most: float) -> int:
        return self.pick([size for size in EXTENTS if size <= max(most, 1)])

    def shape(self, rank: int) -> Shape:
        sizes: list[int] = []
        for left in reversed(range(rank)):
            sizes.append(self.extent(self.most_elements / math.prod(sizes) / 3**left))
        return tuple(self.shuffled(sizes))

    def factored(self, size: int, rank: int) -> Shape:
        sizes = []
        for left in range(rank, 1, -1):
            divisors = [each for each in range(1, int(3 * size ** (1 / left)) + 1) if size % each == 0]
            sizes.append(self.pick(divisors[len(divisors) // 3 :]))
            size //= sizes[-1]
        return tuple(self.shuffled([*sizes, size])) if rank else ()

    def fresh(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def write(self, text: str) -> None:
        self.lines += ["  " * (self.depth + 1) + line for line in text.splitlines()]

    def let(self, text: str) -> str:
        name = self.fresh()
        self.write(f"{name} = {text}")
        return name

    def scalar(self, number: float, element: str) -> str:
        return self.let(f"arith.constant {literal(number, element)}" + f" : {element}" * (element != "i1"))

    def derive(
        self, text: str, sources: Sequence[Value], shape: Shape, element: str = "", bound: float = 0
    ) -> Value:
        """By default it has the first source's type, and is no larger than the sources."""
        self.read.update(sources)
        bound = bound or max((source.bound for source in sources), default=1)
        exact = all(source.exact for source in sources)
        return Value(self.let(text), shape, element or sources[0].element, bound, exact)

    def tosa(
        self,
        op: str,
        operands: Sequence[Value | Shape],
        shape: Shape,
        element: str = "",
        attributes: str = "",
        bound: float = 0,
    ) -> Value:
        """An operand that is a tuple becomes a `!tosa.shape`."""
        values = [each for each in operands if isinstance(each, Value)]
        names, kinds = [], []
        for each in operands:
            kinds.append(each.type if isinstance(each, Value) else f"!tosa.shape<{len(each)}>")
            if isinstance(each, Value):
                names.append(each.name)
                continue
            sizes = f"dense<{list(each) or ''}> : tensor<{len(each)}xindex>"
            names.append(self.let(f"tosa.const_shape {{values = {sizes}}} : () -> {kinds[-1]}"))
        result = tensor(shape, element or values[0].element)
        braces = f" {{{attributes}}}" if attributes else ""
        text = f"tosa.{op} {listed(names)}{braces} : ({listed(kinds)}) -> {result}"
        return self.derive(text, values, shape, element, bound)

    def constant(self, shape: Shape, element: str, numbers: Sequence[float]) -> Value:
        """One number fills it."""
        words = [literal(number, element) for number in numbers]
        for size in reversed(shape) if len(numbers) > 1 else ():
            words = [f"[{listed(words[first : first + size])}]" for first in range(0, len(words), size)]
        kind = tensor(shape, element)
        text = f'"tosa.const"() {{values = dense<{words[0]}> : {kind}}} : () -> {kind}'
        return self.derive(text, [], shape, element, max(abs(number) for number in numbers))

    def number(self, element: str) -> float:
        return self.between(-8, 8) / 8 if is_float(element) else self.between(*RANGES[element])

    def argument(self, shape: Shape, element: str, within: tuple[float, float] | None = None) -> Value:
        least, greatest = within if within is not None else RANGES.get(element, (-1, 1))
        value = Value(self.fresh(), shape, element, max(-least, greatest))
        self.arguments[value] = least, greatest
        return value

    def partner(self, shape: Shape, element: str) -> Value:
        """A further operand: an earlier value, a constant or an argument."""
        alike = [value for value in self.values if (value.shape, value.element) == (shape, element)]
        if alike and self.one_in(2):
            return self.tamed(self.pick(alike))
        if self.one_in(12):
            return self.constant(shape, element, [self.number(element) or 1])
        if math.prod(shape) <= 200 and self.one_in(4):
            return self.constant(shape, element, [self.number(element) for _ in range(math.prod(shape))])
        return self.argument(shape, element)

    def operand(
        self, elements: Sequence[str] = ANY, ranks: Sequence[int] = range(5), exact: bool = False
    ) -> Value:
        """Mostly the last result, made to fit."""
        rank = self.pick([rank for rank in ranks for _ in range(3 if rank else 1)])
        element = self.pick(elements)
        value = (self.pick(self.values) if self.one_in(4) else self.values[-1]) if self.values else None
        if value is None or (not value.exact and (exact or not any(map(is_float, elements)))):
            return self.argument(self.shape(rank), element)
        if value.size < 8 and self.most_elements > 60 and self.one_in(2) and len(value.shape) not in ranks:
            return self.argument(self.shape(rank), element)
        if len(value.shape) not in ranks:
            value = self.reshaped(value, self.factored(value.size, max(rank, 1)))
        if value.element not in elements:
            value = self.cast(value, element if value.exact else self.pick(list(filter(is_float, elements))))
        return self.tamed(value)

    def reshaped(self, x: Value, shape: Shape) -> Value:
        return x if shape == x.shape else self.tosa("reshape", [x, shape], shape)

    def scaled(self, x: Value, factor: float) -> Value:
        by = self.constant((1,) * len(x.shape), x.element, [factor])
        return self.tosa("mul", [x, by, self.constant((1,), "i8", [0])], x.shape, bound=x.bound * factor)

    def clamped(self, x: Value, least: float, greatest: float) -> Value:
        low, high = (f"{literal(end, x.element)} : {x.element}" for end in (least, greatest))
        bound = max(abs(least), abs(greatest))
        return self.tosa("clamp", [x], x.shape, attributes=f"min_val = {low}, max_val = {high}", bound=bound)

    def tamed(self, x: Value) -> Value:
        if not is_float(x.element) or x.bound <= TAME:
            return x
        # A sum is usually near the root of its bound.
        halvings = int(math.log2(x.bound) / 2) - 1
        return self.clamped(self.scaled(x, 0.5**halvings) if halvings > 0 else x, -TAME, TAME)

    def cast(self, x: Value, element: str) -> Value:
        if x.element == element:
            return x
        if is_float(x.element) and bits(x.element) == bits(element) and is_float(element):
            x = self.cast(x, "f32")
        if is_float(x.element) and not is_float(element):
            x = self.tamed(self.cast(x, "f32") if x.element in FP8 else x)
            if element == "i1":
                return self.tosa("greater", [x, self.partner(x.shape, x.element)], x.shape, "i1")
            return self.tosa("cast", [self.scaled(x, 40)], x.shape, element)
        if not is_float(x.element) and is_float(element) and x.element != "i1":
            small = self.tosa(
                "cast", [self.cast(x, "i8")], x.shape, "f32" if element in FP8 else element, bound=128
            )
            return self.cast(self.scaled(small, 1 / 64), element)
        if element == "i1":
            return self.tosa("greater_equal", [x, self.argument(x.shape, x.element)], x.shape, "i1")
        return self.tosa("cast", [self.tamed(x)], x.shape, element, bound=1 if x.element == "i1" else 0)

    def empty(self, shape: Shape, element: str) -> Value:
        return self.derive(f"tensor.empty() : {tensor(shape, element)}", [], shape, element)

    def filled(self, shape: Shape, element: str, number: float) -> Value:
        scalar, empty = self.scalar(number, element), self.empty(shape, element)
        text = f"linalg.fill ins({scalar} : {element}) outs({typed([empty])}) -> {empty.type}"
        return self.derive(text, [], shape, element)

    def initial(self, shape: Shape, element: str) -> Value:
        """What a reduction starts from."""
        return self.partner(shape, element) if self.one_in(3) else self.filled(shape, element, 0)


def rounded(value: Value) -> Value:
    """A sum or a function, whose floats differ between machines."""
    return dataclasses.replace(value, exact=value.exact and not is_float(value.element))


# Draws an op and returns its results, or none if they would be too large.
Op = Callable[[Program], list[Value]]
