import json
import unittest

from commands import GIB, IS_SANITIZED, Commands


@unittest.skipIf(IS_SANITIZED, "AddressSanitizer reports an allocation that fails")
class Memory(Commands):
    def test_a_run_that_outgrows_the_computer(self) -> None:
        self.put_kernel(x={"dtype": "u8", "shape": [2 * GIB], "init": 0})
        self.refuses("ulimit -d 1000000; tilegauge run w.json", "memory", "The computer's memory")

    def test_the_command_takes_no_more_than_the_computer_has(self) -> None:
        # Opening the pipe for writing returns once tilegauge reads it.
        self.shell("mkfifo p.json; tilegauge run p.json & { cat /proc/$!/limits > limits; } 3> p.json; wait")
        row = next(line for line in (self.folder / "limits").read_text().splitlines() if "data size" in line)
        self.assertTrue(row.split()[3].isdigit(), row)

    def test_a_splat_on_the_host(self) -> None:
        def total(size: int) -> str:
            return f"""func.func @f() -> tensor<i32> {{
              %ones = arith.constant dense<1> : tensor<{size}xi32>
              %zero = arith.constant dense<0> : tensor<i32>
              %sum = linalg.reduce {{ arith.addi }} ins(%ones : tensor<{size}xi32>) outs(%zero : tensor<i32>)
                dimensions = [0]
              return %sum : tensor<i32> }}"""

        buffers = {"sum": {"expect": 100_000}}
        workload = {
            "machine": "host",
            "program": "p.mlir",
            "buffers": buffers,
            "calls": [{"results": ["sum"]}],
        }
        self.put("w.json", json.dumps(workload))
        self.put("p.mlir", total(100_000))
        self.passes("tilegauge run w.json")
        self.put("p.mlir", total(10**12))
        self.fails("tilegauge run w.json", 3, "no memory for a tensor of 4000000000000 bytes")

    def test_reading(self) -> None:
        self.put("p.mlir", "func.func @f(%a: i32) { %r = arith.addi %x#100000000, %a : i32 return }")
        self.refuses("tilegauge check p.mlir", "limit of 1024 MiB of memory", "1 GiB and 256 times")
        self.fails("ulimit -d 1000000; tilegauge-opt p.mlir", 3, "needs more memory")
