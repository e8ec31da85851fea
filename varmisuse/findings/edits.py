"""Replacing names in a file's bytes, keeping its encoding, byte-order mark and line ends."""

import codecs
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from varmisuse.errors import VarmisuseError


class Replacement(NamedTuple):
    """A change to a file as it is stored. The line and column count from 1, in characters."""

    line: int
    column: int
    old: str
    new: str


def new_text(old_name: str, new_name: str, *, is_shorthand: bool) -> str:
    """Return what takes a name's place. The shorthand `{old}` keeps its key, and becomes `{old: new}`."""
    return f"{old_name}: {new_name}" if is_shorthand else new_name


def apply_replacements(data: bytes, encoding: str, replacements: Iterable[Replacement]) -> bytes:
    """Return the content with the replacements made. Every other byte stays as it is."""
    encoding = encoding.removesuffix("-sig")
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(mark).splitlines(keepends=True)
    by_line = defaultdict(list)
    for replacement in sorted(replacements):
        by_line[replacement.line].append(replacement)
    for number, on_this_line in by_line.items():
        lines[number - 1] = _replace_in_line(lines[number - 1], encoding, on_this_line)
    return mark + b"".join(lines)


def _replace_in_line(line: bytes, encoding: str, replacements: list[Replacement]) -> bytes:
    text = line.decode(encoding)
    pieces = []
    done_characters = done_bytes = 0
    for replacement in replacements:
        index = replacement.column - 1
        if index < done_characters:
            raise VarmisuseError(f"two repairs change the same `{replacement.old}`")
        start = done_bytes + len(text[done_characters:index].encode(encoding))
        old = replacement.old.encode(encoding)
        if not line.startswith(old, start):
            raise VarmisuseError(f"`{replacement.old}` is stored in an escaped form")
        pieces += [line[done_bytes:start], replacement.new.encode(encoding)]
        done_characters = index + len(replacement.old)
        done_bytes = start + len(old)
    pieces.append(line[done_bytes:])
    return b"".join(pieces)
