import json
import os
import shutil

from commands import GIB, MIB, ROOT, Commands


class Files(Commands):
    def test_json_bytes(self) -> None:
        self.put_kernel()
        text = (self.folder / "w.json").read_text()
        self.put("long.json", text.ljust(16 * MIB + 1))
        for command in (
            "run long.json",
            "run w.json --machine long.json",
            "sweep long.json",
            "correlate long.json",
        ):
            self.refuses(f"tilegauge {command}", "limit of 16 MiB", "16 MiB")

    def test_json_values(self) -> None:
        self.put("w.json", "[" + "0," * 999_999 + "0]")
        self.refuses("tilegauge run w.json", "limit of 1000000 JSON values", "1,000,000 values", 500)

    def test_json_nesting(self) -> None:
        self.put("w.json", "[" * 64 + "]" * 64)
        self.fails("tilegauge run w.json", 2, "object")
        self.put("w.json", "[" * 65 + "]" * 65)
        self.refuses("tilegauge run w.json", "limit of 64 levels", "64 levels")

    def test_chain_of_machine_files(self) -> None:
        for i in range(1, 66):
            self.put(f"{i}.json", json.dumps({"extends": f"{i - 1}.json" if i > 1 else "h100"}))
        self.passes("tilegauge machines 64.json")
        self.refuses("tilegauge machines 65.json", "limit of 64 files", "64 files")

    def test_program_bytes(self) -> None:
        self.put_sparse("p.mlir", GIB + 1)
        for command in ("tilegauge check p.mlir", "tilegauge-opt p.mlir", "tilegauge-opt < p.mlir"):
            self.refuses(command, "limit of 1024 MiB", "1 GiB")

    def test_ptx_bytes(self) -> None:
        self.put_kernel()
        self.put_sparse("k.ptx", 256 * MIB + 1)
        for command in ("tilegauge check k.ptx", "tilegauge run w.json"):
            self.refuses(command, "limit of 256 MiB", "256 MiB")

    def test_endless_standard_input(self) -> None:
        self.refuses("tilegauge run - < /dev/zero", "limit of 1024 MiB", "1 GiB", 1300)

    def test_data_bytes(self) -> None:
        self.put_sparse("x.bin", 4 * GIB + 1)
        self.put_kernel(x={"dtype": "u8", "file": "x.bin"})
        self.refuses("tilegauge run w.json", "limit of 4096 MiB", "4 GiB")

    def test_endless_data(self) -> None:
        self.put_kernel(x={"dtype": "f32", "shape": [4], "file": "/dev/zero"})
        self.refuses("tilegauge run w.json", "limit of 16 MiB", "16 MiB more")

    def test_a_large_wrong_data_file_is_not_read(self) -> None:
        header = (
            b"\x93NUMPY\1\0\x76\0"
            + b"{'descr': '<f4', 'fortran_order': False, 'shape': (805306368,)}".ljust(118)
        )
        for name, start, message in (
            ("x.bin", b"", "3221225472 raw bytes where buffer 'x', which is 4xf32, needs 16"),
            ("x.npy", header, "x.npy is 805306368 where 4 is needed"),
            ("x.npz", b"PK", "zip archive"),
        ):
            self.put_sparse(name, 3 * GIB + len(start), start)
            self.put_kernel(x={"dtype": "f32", "shape": [4], "file": name})
            self.fails("tilegauge run w.json", 2, message)

    def test_report_bytes(self) -> None:
        self.put_kernel()
        self.put_sparse("old.json", GIB + 1)
        for command in ("diff old.json old.json", "run w.json --baseline old.json"):
            self.refuses(f"tilegauge {command}", "limit of 1024 MiB", "baseline that is read | 1 GiB")

    def test_folders_for_files(self) -> None:
        self.put_kernel(x={"file": "folder.json"})
        (self.folder / "folder.json").mkdir()
        for command in (
            "tilegauge run w.json",
            "tilegauge machines folder.json",
            "tilegauge-opt folder.json",
        ):
            self.fails(command, 2, "Is a directory")

    def test_a_pipe_is_read_however_late_its_bytes_come(self) -> None:
        self.put_kernel()
        os.mkfifo(self.folder / "p.json")
        self.passes("(sleep 0.2; cat w.json > p.json) & tilegauge run p.json")
        self.passes("tilegauge check <(sleep 0.2; cat k.ptx)")
        self.fails("tilegauge check <(true)", 2, "empty")

    def test_a_pipe_without_its_other_end(self) -> None:
        self.put_kernel()
        for name in ("unwritten.json", "unread.json", "slow.json"):
            os.mkfifo(self.folder / name)
        # All three wait at once. A writer that is there may be silent for longer than the limit.
        self.refuses(
            "{ sleep 11; cat w.json; } > slow.json & tilegauge run slow.json --json slow &"
            "tilegauge run w.json --json unread.json 2> writing &"
            "tilegauge run unwritten.json; code=$?; wait; exit $code",
            "opened this pipe for writing within the limit of 10 s",
            "10 s",
        )
        self.assertIn("for reading within the limit of 10 s", (self.folder / "writing").read_text())
        self.assertEqual(json.loads((self.folder / "slow").read_text())["findings"], [])

    def test_bytecode_that_is_cut_or_damaged(self) -> None:
        shutil.copy(ROOT / "configs/examples/mlp/mlp.mlir", self.folder)
        self.passes("tilegauge-opt --emit-bytecode mlp.mlir -o whole.mlirbc")
        whole = (self.folder / "whole.mlirbc").read_bytes()
        for at in range(5, len(whole), len(whole) // 6):
            (self.folder / "cut.mlirbc").write_bytes(whole[:at])
            self.fails("tilegauge check cut.mlirbc", 2, "the bytecode")
            # A zero starts a number of eight bytes.
            (self.folder / "damaged.mlirbc").write_bytes(whole[:at] + b"\0" + whole[at + 1 :])
            self.assertIn(self.shell("tilegauge check damaged.mlirbc").exit, (0, 1, 2, 3))

    def test_points_of_a_sweep(self) -> None:
        self.put_kernel()
        self.put(
            "s.json", json.dumps({"workloads": "w.json", "variables": {"n": {"from": 0, "to": 100_000}}})
        )
        self.refuses("tilegauge sweep s.json", "limit of 100000", "100,000")
