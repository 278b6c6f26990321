#!/usr/bin/env python3
"""Times the host reference, with its tolerances and from start to exit, against one thread of OpenBLAS."""

import pathlib
from collections.abc import Iterator

from measure import ROOT, Figure, cost_of, main, scratch, sgemm_seconds, slowdown

SIZE = 1024
TARGET = 30


def named(op: str, left: str, right: str, result: str) -> str:
    """A linalg op that adds to zeros. The types are as in `tensor<...>`."""
    element = result.rsplit("x", 1)[1]
    a, b, c = (f"tensor<{shape}>" for shape in (left, right, result))
    return f"""func.func @f(%a: {a}, %b: {b}) -> {c} {{
  %zero = arith.constant {"0" if element.startswith("i") else "0.0"} : {element}
  %empty = tensor.empty() : {c}
  %zeros = linalg.fill ins(%zero : {element}) outs(%empty : {c}) -> {c}
  %c = linalg.{op} ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}
  return %c : {c}
}}
"""


def matmul(operands: str, result: str) -> str:
    return named("matmul", *(f"{SIZE}x{SIZE}x{element}" for element in (operands, operands, result)))


def on_memrefs() -> str:
    matrix = f"memref<{SIZE}x{SIZE}xf32>"
    return f"""func.func @f(%a: {matrix}, %b: {matrix}, %c: {matrix}) {{
  linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix})
  return
}}
"""


def tosa(op: str, operands: list[str], result: str) -> str:
    """An op that takes two zero points after these operands."""
    element = operands[0].rsplit("x", 1)[1]
    types = [f"tensor<{shape}>" for shape in operands]
    point = f"tensor<1x{element}>"
    name, _, attributes = op.partition(" ")
    values = [f"%x{i}" for i in range(len(types))]
    parameters = ", ".join(f"{value}: {kind}" for value, kind in zip(values, types, strict=True))
    return f"""func.func @f({parameters}) -> tensor<{result}> {{
  %zero = "tosa.const"() <{{values = dense<{"0" if element == "i8" else "0.0"}> : {point}}}> : () -> {point}
  %y = tosa.{name} {", ".join(values)}, %zero, %zero {attributes}
      : ({", ".join(types)}, {point}, {point}) -> tensor<{result}>
  return %y : tensor<{result}>
}}
"""


def programs() -> dict[str, tuple[str, int]]:
    """Each with its multiply-adds."""
    square = f"1x{SIZE}x{SIZE}x"
    window = (
        "{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, "
        "stride = array<i64: 1, 1>}"
    )
    image = "8x28x28x128xf32"
    products = {
        "matmul, f32": matmul("f32", "f32"),
        "matmul, f32, on memrefs": on_memrefs(),
        "matmul, bf16 into f32": matmul("bf16", "f32"),
        "matmul, f16 into f32": matmul("f16", "f32"),
        "matmul, bf16": matmul("bf16", "bf16"),
        "matmul, f16": matmul("f16", "f16"),
        "matmul, i8 into i32": matmul("i8", "i32"),
        "batch matmul, f32": named("batch_matmul", "64x512x64xf32", "64x64x512xf32", "64x512x512xf32"),
        "tosa.matmul, f32": tosa("matmul", [square + "f32"] * 2, square + "f32"),
        "tosa.matmul, i8": tosa("matmul", [square + "i8"] * 2, square + "i32"),
    }
    convolutions = {
        "tosa.conv2d, f32": tosa(f"conv2d {window}", [image, "128x3x3x128xf32", "128xf32"], image),
        "conv_2d_nchw_fchw, f32": named(
            "conv_2d_nchw_fchw", "8x128x30x30xf32", "128x128x3x3xf32", "8x128x28x28xf32"
        ),
    }
    return {name: (text, SIZE**3) for name, text in products.items()} | {
        name: (text, 8 * 28 * 28 * 128 * 128 * 9) for name, text in convolutions.items()
    }


def figures(tool: pathlib.Path) -> Iterator[Figure]:
    for name, (text, macs) in programs().items():
        with scratch({"program.mlir": text}) as folder:
            ours = cost_of([tool, "run", "program.mlir", "--machine", "host"], folder, runs=2).cpu
        theirs = sgemm_seconds(SIZE, SIZE, SIZE) * macs / SIZE**3
        yield slowdown(f"host: {name}", ours, theirs, "sgemm", TARGET)
    small = [str(tool), "run", "configs/examples/equiv/source.mlir", "--machine", "host"]
    yield Figure("host: a small program", 1000 * cost_of(small, ROOT, runs=5).cpu, "ms")


if __name__ == "__main__":
    main(figures, __doc__)
