"""CPU time of commands."""

import pathlib
import resource
import subprocess
import sys


def cpu_seconds(command: list[str], folder: pathlib.Path) -> float:
    """User and system time of a command, which must succeed and find nothing wrong."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0 or done.stderr:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return spent() - before
