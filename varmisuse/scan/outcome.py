"""The work on one file and its result, in the form that workers and the cache pass around."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from varmisuse.findings.finding import Detail, Excerpt, Finding
from varmisuse.syntax.place import Place
from varmisuse.syntax.source import LARGEST_SOURCE

LARGEST_NOTEBOOK = 200_000_000  # bytes, with its outputs; its code is held to LARGEST_SOURCE


class Task(NamedTuple):
    """One file to check."""

    path: str
    models: tuple[tuple[str, Path], ...]  # by family of languages
    even_if_generated: bool
    data: bytes | None = None  # in place of the file's content
    is_decoded: bool = False  # `data` is UTF-8, whatever its coding comment says

    @property
    def is_notebook(self) -> bool:
        """Return whether the file is a Jupyter notebook."""
        return self.path.lower().endswith(".ipynb")

    @property
    def limit(self) -> int:
        """Return the most bytes that the file may have."""
        return LARGEST_NOTEBOOK if self.is_notebook else LARGEST_SOURCE

    def read(self) -> bytes:
        """Return the content, or enough of it to show that it is too large."""
        if self.data is not None:
            return self.data
        with open(self.path, "rb") as file:
            return file.read(self.limit + 1 if os.fstat(file.fileno()).st_size > self.limit else -1)


class Outcome(NamedTuple):
    """Every finding in a file, whatever its confidence. Nothing in it depends on the file's path."""

    digest: str
    is_source: bool = True
    problem: str = ""
    rows: tuple[Any, ...] = ()  # each is a Finding's fields after `path`

    def findings(self, path: str) -> list[Finding]:
        """Return the findings of the file at `path`."""
        return [
            Finding(path, *fields, Place(*definition), Detail(Excerpt(*here), Excerpt(*there), *detail))  # type: ignore[call-arg]
            for *fields, definition, (here, there, *detail) in self.rows
        ]

    def to_bytes(self) -> bytes:
        """Return what `from_bytes` reads."""
        return json.dumps(self, separators=(",", ":")).encode()

    @staticmethod
    def from_bytes(data: bytes) -> "Outcome":
        """Read what `to_bytes` wrote."""
        return Outcome(*json.loads(data))


def digest_of(data: bytes) -> str:
    """Return a short name for some content."""
    return hashlib.sha256(data).hexdigest()[:32]
