"""Manifests: files with one JSON object to a line. Keys that a record does not name are ignored."""

import json
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from varmisuse.errors import VarmisuseError

Row = TypeVar("Row")

# A name becomes a folder, and a commit an argument of git, so neither may pass for a path or an option.
RepositoryName = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*(/[\w.-]+)*\Z")]
Commit = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{7,64}\Z")]


class PinnedRepository(msgspec.Struct, frozen=True):
    """A row of a manifest of sources."""

    repo: RepositoryName
    commit: Commit
    url: str | None = None  # GitHub's, unless it is given
    licence: str | None = None
    language: str | None = None


def read_rows(path: Path, row_type: type[Row]) -> list[Row]:
    """Read a manifest whose rows are all of one type."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise VarmisuseError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise VarmisuseError(f"cannot read {path}: it is not UTF-8") from error
    rows = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # msgspec's own parser refuses the lone surrogates that stand for a path's bytes where it is not UTF-8.
            rows.append(msgspec.convert(json.loads(line), row_type))
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise VarmisuseError(f"{path}, line {number}: {error}") from error
    return rows


def as_line(row: msgspec.Struct) -> bytes:
    """Return a row as `read_rows` reads it. Fields that are None are left out."""
    fields = {name: value for name, value in msgspec.structs.asdict(row).items() if value is not None}
    return json.dumps(fields).encode() + b"\n"
