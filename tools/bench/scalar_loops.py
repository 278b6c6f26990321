"""Typical scalar loops, in MLIR and in C. They read a block `x` and change a block `y` of zeros."""

import dataclasses

BLOCK = 1024


@dataclasses.dataclass(frozen=True)
class Loop:
    element: str
    #: It may use %zero and the indices %c0, %c1, %c2, %c3, %c30, %c32, %n and %inner, which is n - 2.
    mlir: str
    c: str
    trips: int = BLOCK


def each(body: str, end: str = "%n") -> str:
    return f"scf.for %i = %c0 to {end} step %c1 {{\n%v = memref.load %x[%i] : !block\n{body}\n}}"


def multiply_add(element: str) -> str:
    return each(f"""%a = arith.constant 1.5 : {element}
        %old = memref.load %y[%i] : !block
        %product = arith.mulf %a, %v : {element}
        %new = arith.addf %product, %old : {element}
        memref.store %new, %y[%i] : !block""")


EACH = f"for (int i = 0; i < {BLOCK}; ++i)"

LOOPS = {
    "add one, i32": Loop(
        "i32",
        each("""%one = arith.constant 1 : i32
        %new = arith.addi %v, %one : i32
        memref.store %new, %y[%i] : !block"""),
        f"{EACH} y[i] = x[i] + 1;",
    ),
    "saxpy, f32": Loop("f32", multiply_add("f32"), f"{EACH} y[i] = 1.5f * x[i] + y[i];"),
    "saxpy, bf16": Loop(
        "bf16",
        multiply_add("bf16"),
        f"{EACH} y[i] = narrow(widen(narrow(1.5f * widen(x[i]))) + widen(y[i]));",
    ),
    "sum of squares, i32": Loop(
        "i32",
        """%first = memref.load %y[%c0] : !block
        %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %first) -> i32 {
          %v = memref.load %x[%i] : !block
          %square = arith.muli %v, %v : i32
          %new = arith.addi %sum, %square : i32
          scf.yield %new : i32
        }
        memref.store %total, %y[%c0] : !block""",
        f"{EACH} y[0] += x[i] * x[i];",
    ),
    "matmul of 32 x 32, i32": Loop(
        "i32",
        """scf.for %i = %c0 to %c32 step %c1 {
          scf.for %j = %c0 to %c32 step %c1 {
            scf.for %k = %c0 to %c32 step %c1 {
              %ij = affine.apply affine_map<(i, j) -> (32 * i + j)>(%i, %j)
              %ik = affine.apply affine_map<(i, j) -> (32 * i + j)>(%i, %k)
              %kj = affine.apply affine_map<(i, j) -> (32 * i + j)>(%k, %j)
              %a = memref.load %x[%ik] : !block
              %b = memref.load %x[%kj] : !block
              %old = memref.load %y[%ij] : !block
              %product = arith.muli %a, %b : i32
              %new = arith.addi %old, %product : i32
              memref.store %new, %y[%ij] : !block
        }}}""",
        """for (int i = 0; i < 32; ++i) for (int j = 0; j < 32; ++j) for (int k = 0; k < 32; ++k)
             y[32 * i + j] += x[32 * i + k] * x[32 * k + j];""",
        trips=32**3,
    ),
    "stencil, f32": Loop(
        "f32",
        each(
            """%j = arith.addi %i, %c1 : index
            %k = arith.addi %i, %c2 : index
            %middle = memref.load %x[%j] : !block
            %right = memref.load %x[%k] : !block
            %two = arith.addf %v, %middle : f32
            %three = arith.addf %two, %right : f32
            memref.store %three, %y[%j] : !block""",
            end="%inner",
        ),
        f"for (int i = 0; i < {BLOCK - 2}; ++i) y[i + 1] = x[i] + x[i + 1] + x[i + 2];",
    ),
    "3 x 3 filter, i32": Loop(
        "i32",
        """scf.for %i = %c0 to %c30 step %c1 {
          scf.for %j = %c0 to %c30 step %c1 {
            %total = scf.for %u = %c0 to %c3 step %c1 iter_args(%rows = %zero) -> i32 {
              %row = scf.for %v = %c0 to %c3 step %c1 iter_args(%sum = %rows) -> i32 {
                %at = affine.apply affine_map<(i, j, u, v) -> (32 * (i + u) + j + v)>(%i, %j, %u, %v)
                %tap = affine.apply affine_map<(u, v) -> (3 * u + v)>(%u, %v)
                %a = memref.load %x[%at] : !block
                %b = memref.load %x[%tap] : !block
                %product = arith.muli %a, %b : i32
                %new = arith.addi %sum, %product : i32
                scf.yield %new : i32
              }
              scf.yield %row : i32
            }
            %ij = affine.apply affine_map<(i, j) -> (32 * i + j)>(%i, %j)
            memref.store %total, %y[%ij] : !block
        }}""",
        """for (int i = 0; i < 30; ++i) for (int j = 0; j < 30; ++j) {
             int sum = 0;
             for (int u = 0; u < 3; ++u) for (int v = 0; v < 3; ++v)
               sum += x[32 * (i + u) + j + v] * x[3 * u + v];
             y[32 * i + j] = sum;
           }""",
        trips=30 * 30 * 9,
    ),
    "prefix sum in memory": Loop(
        "i32",
        each(
            """%j = arith.addi %i, %c1 : index
            %old = memref.load %y[%i] : !block
            %new = arith.addi %old, %v : i32
            memref.store %new, %y[%j] : !block""",
            end="%inner",
        ),
        f"for (int i = 0; i < {BLOCK - 2}; ++i) y[i + 1] = y[i] + x[i];",
    ),
    "histogram": Loop(
        "i32",
        each("""%one = arith.constant 1 : i32
        %last = arith.constant 255 : i32
        %low = arith.andi %v, %last : i32
        %bin = arith.index_cast %low : i32 to index
        %old = memref.load %y[%bin] : !block
        %new = arith.addi %old, %one : i32
        memref.store %new, %y[%bin] : !block"""),
        f"{EACH} ++y[x[i] & 255];",
    ),
    "branches": Loop(
        "i32",
        each("""%two = arith.constant 2 : i32
        %isLarge = arith.cmpi sgt, %v, %two : i32
        scf.if %isLarge {
          %square = arith.muli %v, %v : i32
          memref.store %square, %y[%i] : !block
        } else {
          %less = arith.subi %v, %two : i32
          memref.store %less, %y[%i] : !block
        }"""),
        f"{EACH} if (x[i] > 2) y[i] = x[i] * x[i]; else y[i] = x[i] - 2;",
    ),
    "while": Loop(
        "i32",
        """%end = scf.while (%i = %c0) : (index) -> index {
          %goesOn = arith.cmpi ult, %i, %n : index
          scf.condition(%goesOn) %i : index
        } do {
        ^bb0(%i: index):
          %v = memref.load %x[%i] : !block
          %twice = arith.addi %v, %v : i32
          memref.store %twice, %y[%i] : !block
          %next = arith.addi %i, %c1 : index
          scf.yield %next : index
        }""",
        f"int i = 0; while (i < {BLOCK}) {{ y[i] = x[i] + x[i]; ++i; }}",
    ),
}
