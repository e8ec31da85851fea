"""Timing whole processes, and laying out the pinned code that they read. Linux only."""

import os
import re
import shlex
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from varmisuse.git import git_environment
from varmisuse.training.corpus.files import committed_files, is_own_code
from varmisuse.training.corpus.manifests import PinnedRepository, read_rows
from varmisuse.training.corpus.sources import pinned_source

PINNED = Path(__file__).with_name("mature-code.jsonl")


class Timing(NamedTuple):
    """One command's best run."""

    seconds: float
    megabytes: int  # the peak of all its processes together, sampled four times a second
    code: int  # negative if it was stopped


def _memory(pid: int) -> int:
    """Return the proportional set size of a process and its descendants, in kB."""
    with suppress(OSError, TypeError):
        own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        parents = {path: path.read_text().rpartition(")")[2].split()[1] for path in Path("/proc").glob("[0-9]*/stat")}
        return own + sum(_memory(int(path.parent.name)) for path, parent in parents.items() if int(parent) == pid)
    return 0


def measure(command: str, folder: Path, runs: int = 1, limit: float = 3600, worst_code: int = 1) -> Timing:
    """Run a command, and stop it after `limit` seconds. An exit code above `worst_code` is a failure."""
    return min(_once(command, folder, limit, worst_code) for _ in range(runs))


def _once(command: str, folder: Path, limit: float, worst_code: int) -> Timing:
    samples = [0]
    ended = threading.Event()
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(shlex.split(command), cwd=folder, start_new_session=True, **quiet)

    def watch() -> None:
        while not ended.wait(0.25):
            samples.append(_memory(process.pid))
            if time.perf_counter() - started > limit:
                os.killpg(process.pid, signal.SIGKILL)
                return

    threading.Thread(target=watch, daemon=True).start()
    code = process.wait()
    seconds = time.perf_counter() - started
    ended.set()
    if code > worst_code or (code < 0 and seconds < limit):
        raise SystemExit(f"`{command}` failed with exit code {code}")
    return Timing(seconds, max(samples) // 1024, code)


def held_to_avx2(command: str, scratch: Path) -> str:
    """Return a command that runs as on a processor with nothing newer than AVX2. It needs a C compiler."""
    library = scratch / "plain_avx2.so"
    source = Path(__file__).with_name("plain_avx2.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    c_library = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD"  # it chooses before any preload
    return f"env LD_PRELOAD={library} GLIBC_TUNABLES={c_library} {command}"


def pinned(name: str) -> PinnedRepository:
    """Return a repository's row in the manifest of mature code."""
    return next(row for row in read_rows(PINNED, PinnedRepository) if row.repo == name)


def check_out(name: str, family: str, repos: Path | None, folder: Path) -> list[Path]:
    """Write a pinned repository's own source files. No configuration comes along, so no peer runs its plugins."""
    source = pinned_source(pinned(name), repos)
    files = []
    with source.fetched() as clone:
        for path, data in committed_files(clone, [source.commit], lambda path: is_own_code(path, family)):
            files.append(folder / path)
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            files[-1].write_bytes(data)
    return sorted(files)


def lines(*files: Path) -> int:
    """Count the lines of some files."""
    return sum(file.read_bytes().count(b"\n") for file in files)


def commit_all(folder: Path) -> None:
    """Make a folder a git repository with everything committed."""
    author = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")
    for arguments in (("init", "-q"), ("add", "-A"), (*author, "commit", "-qm", "Everything")):
        subprocess.run(["git", *arguments], cwd=folder, env=git_environment(), check=True)


def row(work: str, ours: Timing, *peers: tuple[str, Timing]) -> None:
    """Print one row of the table."""

    def beside(peer: Timing) -> str:
        times = f"{peer.seconds:.2f} s, {peer.seconds / ours.seconds:.1f}×"
        if peer.code > 1:
            return "gives up"
        return f"stopped at {times}" if peer.code < 0 else times

    others = "; ".join(f"{name}: {beside(peer)}" for name, peer in peers)
    memory = f"{ours.megabytes} MB" if ours.seconds > 1 and ours.megabytes else ""
    print(f"| {work} | {ours.seconds:.2f} s | {memory} | {others} |", flush=True)
