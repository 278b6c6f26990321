from commands import Commands


class Ptx(Commands):
    def test_nesting(self) -> None:
        self.put_kernel("{" * 200 + "}" * 200)
        self.passes("tilegauge run w.json")
        for body in ("{" * 257 + "}" * 257, f"nanosleep.u32 {'(' * 257}1{')' * 257};"):
            self.put_kernel(body)
            self.refuses("tilegauge check k.ptx", "limit of 256 levels", "256 levels")

    def test_items(self) -> None:
        self.put_kernel("all: .branchtargets label<4194305>;")
        self.refuses("tilegauge check k.ptx", "limit of 4194304 instructions", "4,194,304")

    def test_name(self) -> None:
        self.put_kernel("a" * 65536 + ":")
        self.passes("tilegauge check k.ptx")
        self.put_kernel("a" * 65537 + ":")
        self.refuses("tilegauge check k.ptx", "the limit is 65536", "64 KiB")

    def test_variable(self) -> None:
        self.put_kernel(top=f".global .u8 v[{1 << 40}];")
        self.fails("tilegauge run w.json", 1, "[out-of-memory]")
        self.put_kernel(top=f".global .u8 v[{(1 << 40) + 1}];")
        self.refuses("tilegauge check k.ptx", "limit of 1099511627776 bytes", "2^40")

    def test_unused_registers_take_nothing(self) -> None:
        self.put_kernel(".reg .b64 r<2000000000>; mov.b64 r1999999999, 1; trap;")
        self.fails("tilegauge run w.json", 1, "trap")

    def test_local_memory(self) -> None:
        self.put_kernel(".local .b8 l[524289]; st.local.b8 [l], 1;")
        self.refuses("tilegauge run w.json", "more than 524288 bytes of local memory", "512 KiB")

    def test_local_memory_of_calls_and_of_all_threads(self) -> None:
        local = ".local .b8 l[500000]; st.local.b8 [l], 1;"
        self.put_kernel("call f;", top=f".func f() {{ {local} call f; }}")
        self.refuses("tilegauge run w.json", "512 KiB", "over all its calls")
        self.put_kernel(local, grid=[1000], block=[1024])
        self.refuses("tilegauge run w.json", "16 GiB", "all resident threads")

    def test_depth_of_calls(self) -> None:
        self.put_kernel("call f;", top=".func f() { call f; }")
        self.refuses("tilegauge run w.json", "more than 2000 deep", "2,000")
