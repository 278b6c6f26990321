from commands import GIB, Commands


class Buffers(Commands):
    def test_bytes_of_a_run(self) -> None:
        self.put_kernel(x={"dtype": "u8", "shape": [16 * GIB + 1], "init": "random"})
        self.refuses("tilegauge run w.json", "limit of 16 GiB", "16 GiB")
        self.passes("tilegauge estimate w.json")

    def test_a_shape_whose_size_overflows(self) -> None:
        self.put_kernel(x={"dtype": "f64", "shape": [1 << 62, 1 << 62], "init": 0})
        for command in ("run", "estimate", "check"):
            self.fails(f"tilegauge {command} w.json", 1, "[out-of-memory]")

    def test_rank(self) -> None:
        self.put_kernel(x={"dtype": "u8", "shape": [1] * 32, "init": 0})
        self.passes("tilegauge run w.json --out .")
        self.put_kernel(x={"dtype": "u8", "shape": [1] * 33, "init": 0})
        self.refuses("tilegauge run w.json", "limit of 32", "| 32 |")

        array = self.folder / "x.npy"
        self.put_kernel(x={"file": "x.npy"})
        self.passes("tilegauge run w.json")
        array.write_bytes(array.read_bytes().replace(b"(1, 1, 1, ", b"(1,1,1,1, "))
        self.refuses("tilegauge run w.json", "limit of 32", "| 32 |")

    def test_name(self) -> None:
        self.put_kernel()
        text = (self.folder / "w.json").read_text()
        self.put("w.json", text.replace('"x"', f'"{"x" * 200}"'))
        self.passes("tilegauge run w.json --out values")
        self.put("w.json", text.replace('"x"', f'"{"x" * 201}"'))
        self.fails("tilegauge run w.json", 2, "1 to 200 bytes")

    def test_machine_parameters(self) -> None:
        self.put_kernel()
        for value in ("0", "-1", "1e300", "1.5", "18446744073709551616"):
            self.fails(f"tilegauge run w.json --set sm.count={value}", 2, "where a whole number from 1 to")
