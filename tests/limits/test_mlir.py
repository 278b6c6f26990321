from commands import Commands, calls


def with_attribute(attribute: str) -> str:
    return f"func.func @f() attributes {{x.a = {attribute}}} {{ return }}\n"


def with_map(expression: str) -> str:
    return with_attribute(f"affine_map<(i)[n] -> ({expression})>")


def aliases(first: str, step: str, count: int) -> str:
    """#a0 to #a<count>, where each `#a` in the step is the one before."""
    steps = (f"#a{i + 1} {step.replace('#a', f'#a{i}')}\n" for i in range(count))
    return f"#a0 = {first}\n" + "".join(steps)


class Reading(Commands):
    def both_refuse(self, program: str, message: str, stated: str) -> None:
        self.put("p.mlir", program)
        for command in ("tilegauge check", "tilegauge-opt"):
            self.refuses(f"{command} p.mlir", message, stated)

    def reads(self, program: str) -> None:
        self.put("p.mlir", program)
        self.passes("tilegauge check p.mlir")

    def test_nesting(self) -> None:
        def regions(depth: int) -> str:
            return (
                "func.func @f() {"
                + "scf.execute_region {" * (depth - 1)
                + "scf.yield }" * (depth - 1)
                + "return }"
            )

        self.reads(regions(256))
        for program in (
            regions(257),
            with_attribute("tuple<" * 256 + ">" * 256),
            with_attribute("[" * 256 + "]" * 256),
            with_attribute("loc(" + '"a"(' * 255 + "unknown" + ")" * 256),
            with_map("(" * 254 + "i" + ")" * 254),
        ):
            self.both_refuse(program, "limit of 256 levels", "256 levels")

    def test_nesting_that_hides(self) -> None:
        for program in (
            aliases("1", "// a comment\n= [#a]", 257),
            aliases("1", '= "a" : tensor<f32, #a>', 257),
            with_attribute("[affine_set<(i) : (i > = 0)>, " * 256 + "1" + "]" * 256),
        ):
            self.both_refuse(program, "limit of 256 levels", "256 levels")

    def test_comparisons_do_not_nest(self) -> None:
        self.reads(with_attribute("[" + "affine_set<(i) : (i < = 0, i <= 1, i >= 0)>, " * 300 + "1]"))

    def test_operators(self) -> None:
        self.reads(with_map("i" + " + 1" * 1024))
        self.reads(with_map(", ".join(["(i + 1) * 2"] * 1000)))
        for expression in (
            "i" + " + 1" * 1025,
            "(" * 5 + "i" + (" mod n" * 205 + ")") * 5,
            ("-" * 205 + "(") * 5 + "i" + ")" * 5,
        ):
            self.both_refuse(with_map(expression), "limit of 1024 operators", "1,024")

    def test_aliases(self) -> None:
        self.reads(aliases("loc(unknown)", "= loc(callsite(#a at #a))", 22) + with_attribute("1"))
        self.both_refuse(
            aliases("loc(unknown)", "= loc(callsite(#a at #a))", 25), "limit of 67108864 parts", "2^26"
        )
        self.reads(aliases(f'"{"x" * 1000}"', "= [#a, #a]", 14) + with_attribute("1"))
        self.both_refuse(aliases(f'"{"x" * 1000}"', "= [#a, #a]", 15), "limit of 16 MiB", "16 MiB more than")

    def test_rank(self) -> None:
        self.reads(with_attribute(f"tensor<{'1x?x' * 32}f32>"))
        self.both_refuse(
            with_attribute(f"tensor<{'1x?x' * 32}1xf32>"), "rank is past the limit of 64", "| 64 |"
        )

    def test_digits(self) -> None:
        self.reads(with_attribute("0." + "1" * 4096))
        self.both_refuse(with_attribute("1" * 4097 + " : i20000"), "limit of 4096 digits", "4,096")

    def test_bytecode_has_the_limits_of_text(self) -> None:
        for program, message in (
            (with_attribute("[" * 300 + "]" * 300), "limit of 256 levels"),
            (with_attribute(f"tensor<{'1x' * 65}f32>"), "limit of 64"),
            (with_map("i" + " mod n floordiv n" * 1025), "limit of 1024 operators"),
        ):
            self.put("p.mlir", program)
            self.passes("mlir-opt --emit-bytecode p.mlir -o p.mlirbc")
            self.fails("tilegauge check p.mlirbc", 3, message)

    def test_a_crash_of_the_parser_is_contained(self) -> None:
        # To MLIR no comment starts inside the attribute, so the nesting is out of the count's sight.
        self.put("p.mlir", with_attribute("[#x.a<//>, " + "[" * 200_000 + "]" * 200_001))
        for command in (
            "tilegauge check",
            "LLVM_DISABLE_SYMBOLIZATION=1 tilegauge-opt --allow-unregistered-dialect",
        ):
            self.fails(f"ulimit -s 8192; {command} p.mlir", 3, "crashed")


class Lowering(Commands):
    def test_inlined_ops(self) -> None:
        self.put("p.mlir", calls(20, 2))
        for machine in ("h100", "npu2", "gc200", "host"):
            self.refuses(f"tilegauge run p.mlir --machine {machine}", "limit of 4194304 ops", "4,194,304")

    def test_depth_of_calls(self) -> None:
        self.put("p.mlir", calls(2001, 1))
        self.refuses("tilegauge run p.mlir --machine h100", "limit of 2000 levels", "2,000")

    def test_sparse_constant(self) -> None:
        self.put(
            "p.mlir",
            f"""func.func @f(%i: tensor<index>) -> f32 {{
              %c = arith.constant sparse<[[0]], [1.0]> : tensor<{(1 << 28) + 1}xf32>
              %at = tensor.extract %i[] : tensor<index>
              %r = tensor.extract %c[%at] : tensor<{(1 << 28) + 1}xf32>
              return %r : f32 }}""",
        )
        self.refuses("tilegauge run p.mlir --machine h100", "limit of 268435456 elements", "2^28")

    def test_elements(self) -> None:
        huge = f"tensor<{1 << 28}x{(1 << 28) + 1}xi8>"
        self.put(
            "p.mlir",
            f"func.func @f(%a: {huge}) -> {huge} {{ %b = arith.addi %a, %a : {huge} return %b : {huge} }}",
        )
        self.refuses("tilegauge estimate p.mlir --machine h100", "limit of 2^56", "2^56")

    def test_a_splat_result_is_never_written_out(self) -> None:
        huge = "tensor<1000000x1000000xf32>"
        self.put(
            "p.mlir",
            f"func.func @f() -> {huge} {{ %c = arith.constant dense<1.0> : {huge} return %c : {huge} }}",
        )
        self.fails("tilegauge run p.mlir --machine h100", 1, "[out-of-memory]")
        self.fails("tilegauge run p.mlir --machine gc200", 1, "[out-of-memory]")
        self.refuses("tilegauge run p.mlir --machine npu2", "at most 262144 steps", "2^18")
        self.refuses("tilegauge run p.mlir --machine host", "limit of 16 GiB", "16 GiB")
