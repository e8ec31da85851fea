"""Writing files so that a reader sees the old content or the new, never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once it is complete, keeping its mode and any link to it."""
    if path.exists() and not path.is_file():  # a pipe, or /dev/stdout
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    temporary = path.with_name(f".varmisuse-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            yield file
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
