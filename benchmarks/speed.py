"""Time `varmisuse scan` beside other linters, as whole processes, and print a Markdown table. Linux only.

python benchmarks/speed.py PATH... [--peer "pylint -j2 --recursive=y"]...
"""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from varmisuse.syntax.languages import language_by_name


def memory(pid: int) -> int:
    """Return the proportional set size of a process and its descendants, in kB."""
    with suppress(OSError, TypeError):
        own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
        return own + sum(memory(int(child)) for child in children)
    return 0


def measure(command: list[str], folder: Path) -> tuple[float, int]:
    """Return seconds and peak megabytes. Memory is sampled, so a run of under half a second shows none."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            peak = max(peak, memory(process.pid))
    return time.perf_counter() - started, peak // 1024


def main() -> None:
    """Print a row for each path and command."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--peer", action="append", default=[], help="a command, to which the path is appended")
    arguments = parser.parse_args()
    print("| Code | Lines | Command | Seconds | Times the cold scan | Peak MB |\n|---|---:|---|---:|---:|---:|")
    for path in map(Path.resolve, arguments.paths):
        files = [file for file in [path, *path.rglob("*")] if language_by_name(file) and file.is_file()]
        lines, cold = sum(file.read_bytes().count(b"\n") for file in files), 0.0
        with tempfile.TemporaryDirectory() as cache:
            os.environ["VARMISUSE_CACHE_DIR"] = cache
            commands = {"cold scan": "varmisuse scan", "repeat scan": "varmisuse scan"}
            for name, command in (commands | {f"`{peer}`": peer for peer in arguments.peer}).items():
                seconds, peak = measure([*shlex.split(command), path.name], path.parent)
                cold = cold or seconds
                print(f"| {path.name} | {lines:,} | {name} | {seconds:.2f} | {seconds / cold:.2f} | {peak or ''} |")


if __name__ == "__main__":
    main()
