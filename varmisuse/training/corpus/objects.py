"""Reading files out of a git repository without a work tree."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from varmisuse.git import git


@contextmanager
def blob_reader(clone: Path) -> Iterator[Callable[[str], bytes]]:
    """Yield a function from an object's name to its bytes, which are empty where a partial clone lacks it."""
    command = ["git", "-C", str(clone), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def read(name: str) -> bytes:
            assert process.stdin
            assert process.stdout
            process.stdin.write(name.encode() + b"\n")
            process.stdin.flush()
            size = process.stdout.readline().rpartition(b" ")[2].strip()
            return process.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""

        yield read


def blob_sizes(clone: Path, blobs: Iterable[str]) -> dict[str, int]:
    """Return the size of each blob that the clone has."""
    listing = git(clone, "cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
    rows = (line.split() for line in listing.decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if len(row) == 3}
