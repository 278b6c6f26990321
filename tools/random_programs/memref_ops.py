"""Functions that update memrefs in place, with linalg ops on strided views."""

from program import Program, Shape, Value, is_float, listed


def type_of(buffer: Value) -> str:
    return buffer.type.replace("tensor", "memref")


def view(p: Program, buffer: Value, shape: Shape) -> tuple[str, str]:
    """Some part of the buffer in that shape: its name and its type."""
    if shape == buffer.shape:
        return buffer.name, type_of(buffer)
    steps, starts = [], []
    for size, whole in zip(shape, buffer.shape, strict=True):
        steps.append(p.pick([step for step in (1, 1, 2, 3) if (size - 1) * step < whole]))
        starts.append(p.between(0, whole - 1 - (size - 1) * steps[-1]))
    row = buffer.shape[1]
    layout = f"strided<{[steps[0] * row, steps[1]]}, offset: {starts[0] * row + starts[1]}>"
    kind = f"memref<{shape[0]}x{shape[1]}x{buffer.element}, {layout}>"
    return p.let(f"memref.subview {buffer}{starts} {list(shape)} {steps} : {type_of(buffer)} to {kind}"), kind


def operands(*views: tuple[str, str]) -> str:
    return f"{listed(name for name, _ in views)} : {listed(kind for _, kind in views)}"


def update(p: Program, op: str, target: Value, x: Value, y: Value) -> None:
    def common(*sizes: int) -> int:
        return p.pick([min(sizes), p.between(1, min(sizes))])

    rows, columns = (common(*sizes) for sizes in zip(target.shape, x.shape, y.shape, strict=True))
    if op == "transpose":
        rows, columns = common(target.shape[0], x.shape[1]), common(target.shape[1], x.shape[0])
    output = view(p, target, (rows, columns))
    match op:
        case "fill":
            inputs = f"{p.scalar(p.number(target.element), target.element)} : {target.element}"
        case "matmul":
            depth = common(x.shape[1], y.shape[0])
            inputs = operands(view(p, x, (rows, depth)), view(p, y, (depth, columns)))
        case "transpose":
            inputs = operands(view(p, x, (columns, rows)))
        case "copy":
            inputs = operands(view(p, x, (rows, columns)))
        case _:
            inputs = operands(view(p, x, (rows, columns)), p.pick([output, view(p, y, (rows, columns))]))
    p.write(
        f"linalg.{op} ins({inputs}) outs({operands(output)})" + " permutation = [1, 0]" * (op == "transpose")
    )


def on_memrefs(p: Program) -> str:
    element = p.pick(["f32", "f32", "bf16", "i32", "i16", "i8"])
    side = int(p.most_elements**0.5)
    arguments = [
        p.argument((p.between(1, side), p.between(1, side)), element) for _ in range(p.between(2, 4))
    ]
    buffers = list(arguments)
    if p.one_in(2):
        source = p.pick(arguments)
        buffers.append(Value(p.let(f"memref.alloc() : {type_of(source)}"), source.shape, element))
        p.write(f"memref.copy {source}, {buffers[-1]} : {type_of(source)} to {type_of(source)}")
    for _ in range(p.between(1, 5)):
        target, *others = p.shuffled(buffers)
        op = p.pick(["fill", "copy", "transpose", "add", "mul", "max", "matmul", "matmul"])
        repeats = p.one_in(5)
        if repeats:
            p.write(f"affine.for {p.fresh()} = 0 to {p.between(2, 3)} {{")
            p.depth += 1
        update(p, op, target, p.pick(others), p.pick(others))
        if repeats:
            p.depth -= 1
            p.write("}")
    # No argument starts with this number.
    marker = p.scalar(7 if is_float(element) else 100 if element == "i8" else 10000, element)
    p.arguments[arguments[0]] = (-99, 99) if element == "i8" else p.arguments[arguments[0]]
    p.write(f"linalg.fill ins({marker} : {element}) outs({operands(view(p, arguments[0], (1, 1)))})")
    parameters = listed(f"{argument}: {type_of(argument)}" for argument in arguments)
    return "\n".join([f"func.func @main({parameters}) {{", *p.lines, "  return", "}", ""])
