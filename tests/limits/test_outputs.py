import json
import os
import shutil

from commands import ROOT, Commands


class Outputs(Commands):
    def files(self) -> dict[str, bytes]:
        return {str(path): path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def keeps_all(self, command: str, kibibytes: int = 1) -> None:
        """Past that size a write fails, as on a full disk."""
        before = self.files()
        self.fails(f"ulimit -f {kibibytes}; {command}", 2, "cannot write: File too large")
        self.assertEqual(self.files(), before, command)

    def put_buffers(self, value: int) -> None:
        self.put_kernel()
        workload = json.loads((self.folder / "w.json").read_text())
        workload["buffers"] = {
            name: {"dtype": "u8", "init": [value] * size} for name, size in (("a", 1), ("x", 2000))
        }
        self.put("w.json", json.dumps(workload))

    def test_a_full_disk_keeps_an_old_report(self) -> None:
        self.put_kernel()
        self.put("old", "the last run's")
        for option in ("--json", "--junit", "--sarif", "--html", "--trace"):
            self.keeps_all(f"tilegauge run w.json {option} old", 0)
            self.keeps_all(f"tilegauge run w.json {option} new", 0)

    def test_a_full_disk_keeps_a_baseline(self) -> None:
        self.put_kernel()
        update = "tilegauge run w.json --baseline baseline.json --update-baseline"
        self.passes(update)
        self.put_kernel("membar.gl;")
        self.keeps_all(update, 0)

    def test_a_full_disk_keeps_a_whole_folder(self) -> None:
        for command in ("run", "compile"):
            self.put_buffers(1)
            self.passes(f"tilegauge {command} w.json --out {command}")
            self.put_buffers(2)
            self.keeps_all(f"tilegauge {command} w.json --out {command}")

    def test_opt_replaces_its_output_only_with_a_whole_one(self) -> None:
        shutil.copy(ROOT / "configs/examples/mlp/mlp.mlir", self.folder)
        self.keeps_all("tilegauge-opt --tilegauge-to-linalg mlp.mlir -o mlp.mlir")
        self.put("bad.mlir", "func.func")
        self.put("old", "the last run's")
        self.fails("tilegauge-opt bad.mlir -o old", 1, "error")
        self.assertEqual((self.folder / "old").read_text(), "the last run's")
        self.passes("tilegauge-opt mlp.mlir -o old && tilegauge-opt mlp.mlir | cmp - old")
        self.fails("tilegauge-opt mlp.mlir > /dev/full", 2, "No space left")

    def test_standard_output_by_its_path_keeps_its_order(self) -> None:
        self.put_kernel()
        self.passes("{ echo first; tilegauge run w.json --json /dev/stdout; echo last; } > log")
        self.passes("tilegauge run w.json --json report")
        log = (self.folder / "log").read_text()
        self.assertTrue(log.startswith("first\n") and log.endswith("last\n"), log)
        self.assertIn((self.folder / "report").read_text(), log)

    def test_a_named_pipe_gets_the_whole_report(self) -> None:
        self.put_kernel()
        os.mkfifo(self.folder / "pipe")
        self.passes("cat pipe > got & tilegauge run w.json --json pipe && wait")
        self.assertEqual(json.loads((self.folder / "got").read_text())["machine"], "h100")
