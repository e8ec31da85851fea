"""Replacing names in a file's bytes, keeping its encoding, byte-order mark and line ends."""

import codecs
from collections.abc import Iterable
from typing import NamedTuple

from varmisuse.errors import VarmisuseError


class Edit(NamedTuple):
    """The line and column count from 1, in characters."""

    line: int
    column: int
    old: str
    new: str
    is_shorthand: bool  # `{old}` becomes `{old: new}`


def apply_edits(data: bytes, encoding: str, edits: Iterable[Edit]) -> bytes:
    """Return the content with the edits made."""
    encoding = encoding.removesuffix("-sig")
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(mark).splitlines(keepends=True)
    for edit in sorted(edits, reverse=True):
        line, old = lines[edit.line - 1], edit.old.encode(encoding)
        start = len(line.decode(encoding)[: edit.column - 1].encode(encoding))
        if not line.startswith(old, start):
            raise VarmisuseError(f"`{edit.old}` is stored in an escaped form")
        new = f"{edit.old}: {edit.new}" if edit.is_shorthand else edit.new
        lines[edit.line - 1] = line[:start] + new.encode(encoding) + line[start + len(old) :]
    return mark + b"".join(lines)
