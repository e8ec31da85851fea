"""Reading files out of a git repository without a work tree."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from varmisuse.git import git, split_fields, start_git


@contextmanager
def blob_reader(clone: Path) -> Iterator[Callable[[str], bytes]]:
    """Yield a function from an object's name to its bytes, which are empty where the clone lacks it."""
    with start_git(clone, "cat-file", "--batch") as process:

        def read(name: str) -> bytes:
            assert process.stdin
            assert process.stdout
            if "\n" in name:  # git would take it for two names
                return b""
            process.stdin.write(os.fsencode(name) + b"\n")
            process.stdin.flush()
            header = process.stdout.readline()  # `HASH blob SIZE`, or `NAME missing`
            size = header.rpartition(b" ")[2].strip()
            if not size.isdigit():
                return b""
            content = process.stdout.read(int(size))
            process.stdout.read(1)  # the line end after it
            return content

        yield read


def blob_sizes(clone: Path, blobs: Iterable[str]) -> dict[str, int]:
    """Return the size of each blob that the clone has."""
    listing = git(clone, "cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
    sizes = {}
    for line in listing.decode().splitlines():
        if not line.endswith(" missing"):
            blob, _, size = line.split()
            sizes[blob] = int(size)
    return sizes


def blobs_by_path(clone: Path, commit: str) -> dict[str, str]:
    """Return the blob of each regular file in a commit. Links and submodules are left out."""
    blobs = {}
    for entry in split_fields(git(clone, "ls-tree", "-rz", commit)):
        about, _, path = entry.partition("\t")
        mode, _, blob = about.split()
        if mode.startswith("100"):
            blobs[path] = blob
    return blobs
