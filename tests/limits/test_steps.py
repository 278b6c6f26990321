from commands import GIB, Commands, calls

# The sum changes with every trip, so no loop that holds it is a deadlock.
TRIP = "%next = arith.addi %sum, %x : tensor<4xi32> scf.yield %next : tensor<4xi32>"


def counted_loop(trips: int) -> str:
    return f"""func.func @f(%x: tensor<4xi32>) -> tensor<4xi32> {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %trips = arith.constant {trips} : index
      %last = scf.for %i = %zero to %trips step %one iter_args(%sum = %x) -> tensor<4xi32> {{ {TRIP} }}
      return %last : tensor<4xi32> }}"""


def sequence(trips: int, body: str) -> str:
    return f"""aie.device(npu1) {{
      %tile = aie.tile(0, 2)
      aie.runtime_sequence() {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %trips = arith.constant {trips} : index
        scf.for %i = %zero to %trips step %one {{ {body} }}
      }} }}"""


def core(body: str, functions: str = "") -> str:
    return f"aie.device(npu1) {{ {functions} %tile = aie.tile(0, 2) aie.core(%tile) {{ {body} aie.end }} }}"


def graph(body: str, functions: str = "") -> str:
    variable = "%v = ipu.variable {mapping = [[0, 0, 4]]} : memref<4xi32>"
    return f"{functions} func.func @main() {{ {variable}\n{body}\nreturn }}"


def chain(levels: int, width: int) -> tuple[str, str]:
    """A call, and the functions that it reaches."""
    return f"func.call @f{levels}() : () -> ()", calls(levels, width, "private")


class Steps(Commands):
    def test_a_long_loop_on_each_family(self) -> None:
        self.put("p.mlir", counted_loop(1 << 30))
        for machine in ("h100", "npu2", "gc200"):
            self.refuses(
                f"tilegauge run p.mlir --machine {machine} --step-limit 100000", "100000", "--step-limit"
            )

    def test_a_long_loop_on_the_host(self) -> None:
        self.put("p.mlir", counted_loop(10**13))
        self.refuses("tilegauge run p.mlir --machine host", "limit of 1e+13", "10^13")

    def test_an_endless_kernel(self) -> None:
        self.put_kernel("again: bra again;")
        self.fails("tilegauge run w.json", 1, "[deadlock]")
        # These wait for their turn in time on every trip.
        for step in ("mov.u64 t, %clock64", "atom.global.add.u64 t, [a], 1"):
            registers = ".reg .b64 a, t; .reg .pred p; ld.param.u64 a, [x];"
            self.put_kernel(f"{registers} again: {step}; setp.ge.s64 p, t, 0; @p bra again;")
            for command in ("run", "estimate"):
                self.refuses(f"tilegauge {command} w.json --step-limit 10000", "step limit", "--step-limit")

    def test_grids(self) -> None:
        self.put_kernel(grid=[(1 << 24) + 1])
        self.refuses("tilegauge run w.json", "16777216", "16,777,216")
        self.put_kernel(grid=[(1 << 31) - 1, 65535, 65535])
        self.refuses("tilegauge run w.json", "step limit of 2000000000", "2 billion")
        self.refuses("tilegauge estimate w.json", "more than 70368744177664 cycles", "2^46")
        self.put_kernel(grid=[(1 << 63) - 1] * 3, block=[1 << 32, 1 << 32])
        self.fails("tilegauge run w.json", 1, "[gpu.launch-limit]")

    def test_steps_of_a_runtime_sequence(self) -> None:
        write = "aiex.npu.write32 {address = 4096 : ui32, column = 0 : i32, row = 2 : i32, value = 1 : ui32}"
        self.put("p.mlir", sequence((1 << 20) + 1, write))
        self.refuses("tilegauge check p.mlir", "more than 1048576 steps", "1,048,576", 600)

    def test_ops_of_a_runtime_sequence(self) -> None:
        self.put("p.mlir", sequence(1 << 62, ""))
        self.refuses("tilegauge check p.mlir", "more than 16777216 ops", "16,777,216")

    def test_code_of_a_core(self) -> None:
        lanes = """%b = memref.alloca() : memref<4xi8>
          %at = arith.constant 0 : index
          %v = vector.load %b[%at] : memref<4xi8>, vector<65537xi8>
          vector.store %v, %b[%at] : memref<4xi8>, vector<65537xi8>"""
        for program, message, stated in (
            (core(*chain(18, 2)), "500000 ops", "500,000"),
            (core(*chain(256, 1)), "256 deep", "256 levels"),
            (core(lanes), "65536 lanes", "65,536"),
        ):
            self.put("p.mlir", program)
            self.refuses("tilegauge check p.mlir", message, stated)

    def test_graph_of_an_ipu(self) -> None:
        constant = f"%c = ipu.constant dense<1> : tensor<{GIB + 1}xi8> {{mapping = [[0, 0, {GIB + 1}]]}}"
        for program, message, stated in (
            (graph(*chain(22, 2)), "4194304 ops", "4,194,304"),
            (graph(*chain(256, 1)), "256 deep", "256 levels"),
            (graph(constant), "1073741824 bytes", "| A constant | 1 GiB"),
        ):
            self.put("p.mlir", program)
            self.refuses("tilegauge run p.mlir --machine gc200", message, stated)
