"""An editor's text, and the way between its positions and ours.

The protocol counts from 0, in the code units that were agreed on, and ends a line only at `\\n`, `\\r\\n` or `\\r`.
A `Place` counts from 1, in characters, and does not count a byte-order mark.
"""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from lsprotocol import types

from varmisuse.syntax.place import Place

_BYTE_ORDER_MARK = "\ufeff"


class _Units(NamedTuple):
    codec: str
    size: int  # in bytes


_UNITS = {"utf-8": _Units("utf-8", 1), "utf-16": _Units("utf-16-le", 2), "utf-32": _Units("utf-32-le", 4)}


@dataclass(frozen=True)
class Text:
    """One version of a document, or of a notebook's cell."""

    uri: str
    language_id: str
    version: int
    lines: tuple[str, ...]  # each with its end, but for the last, which may be empty
    encoding: str  # of positions

    @classmethod
    def opened(cls, item: types.TextDocumentItem, encoding: str) -> Self:
        """Return the text that a client has opened."""
        return cls(item.uri, item.language_id, item.version, _lines_of(item.text), encoding)

    @property
    def source(self) -> str:
        """The whole text."""
        return "".join(self.lines)

    def changed(self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int) -> Self:
        """Return the text after some changes, each of which counts on those before it."""
        lines = list(self.lines)
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                self._splice(lines, change.range, change.text)
            else:
                lines = list(_lines_of(change.text))
        return replace(self, lines=tuple(lines), version=version)

    def line(self, number: int) -> str:
        """Return a line, counted from 1, without its end and without a byte-order mark."""
        return self.lines[number - 1].rstrip("\r\n").removeprefix(self._mark(number))

    def holds(self, position: types.Position) -> bool:
        """Return whether a position lies inside the text, and inside its line."""
        if position.line >= len(self.lines):
            return False
        return position.character <= self._width(self.lines[position.line].rstrip("\r\n"))

    def place(self, position: types.Position) -> Place:
        """Return our place for a position on a line that exists."""
        number = position.line + 1
        index = self._index(self.lines[position.line], position.character)
        return Place(number, max(index - len(self._mark(number)), 0) + 1)

    def range(self, place: Place, length: int = 0) -> types.Range:
        """Return the range of so many characters, from a place on."""
        line = self.line(place.line)
        start = self._width(self._mark(place.line) + line[: place.column - 1])
        end = start + self._width(line[place.column - 1 : place.column - 1 + length])
        return types.Range(types.Position(place.line - 1, start), types.Position(place.line - 1, end))

    def _splice(self, lines: list[str], span: types.Range, new: str) -> None:
        ends = [self._row_and_index(lines, span.start), self._row_and_index(lines, span.end)]
        (first, start), (last, end) = sorted(ends)
        joined = lines[first][:start] + new + lines[last][end:]
        if first > 0:  # a `\r` above and a `\n` here make one line end
            first -= 1
            joined = lines[first] + joined
        new_lines = _lines_of(joined)
        has_lines_below = last + 1 < len(lines)
        lines[first : last + 1] = new_lines[:-1] if has_lines_below else new_lines

    def _row_and_index(self, lines: list[str], position: types.Position) -> tuple[int, int]:
        """A position past the end stands for the end."""
        if position.line >= len(lines):
            return len(lines) - 1, len(lines[-1])
        return position.line, self._index(lines[position.line], position.character)

    def _index(self, line: str, units: int) -> int:
        """Return how many whole characters of a line fit in so many code units."""
        codec, size = _UNITS[self.encoding]
        encoded = line.rstrip("\r\n").encode(codec, errors="replace")
        return len(encoded[: units * size].decode(codec, errors="ignore"))

    def _width(self, characters: str) -> int:
        codec, size = _UNITS[self.encoding]
        return len(characters.encode(codec, errors="replace")) // size

    def _mark(self, number: int) -> str:
        """Return the byte-order mark that starts a line, or ""."""
        return _BYTE_ORDER_MARK if number == 1 and self.lines[0].startswith(_BYTE_ORDER_MARK) else ""


def _lines_of(source: str) -> tuple[str, ...]:
    lines = io.StringIO(source, newline="").readlines()
    if not lines or lines[-1].endswith(("\r", "\n")):
        lines.append("")
    return tuple(lines)
