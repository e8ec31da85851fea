"""Where the characters of a notebook's cells stand in its JSON."""

import json
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from varmisuse.syntax.embedded.document import StoredPlace

_SEPARATORS = re.compile(r"[\s,:]*")
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE | re.DOTALL)
_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")
_DECODER = json.JSONDecoder()


class JsonPlaces:
    """An index of a valid notebook. Making it reads the file a few times; a look-up then reads one cell at most."""

    def __init__(self, raw: str) -> None:
        """`raw` is the JSON, with `\\n` line ends."""
        self._raw = raw
        self._line_starts = array("q", [0])
        self._line_starts.extend(match.end() for match in re.finditer("\n", raw))
        self._wide_characters = array("q")
        if not raw.isascii():
            self._wide_characters.extend(match.start() for match in _TWO_UTF16_UNITS.finditer(raw))
        cells = self._member(self._skip(0), "cells")
        self._cell_starts = [start for start, _ in self._items(cells)]
        self._characters: dict[int, array[int]] = {}  # by cell, the offset of each character of its source

    def place(self, cell: int, index: int) -> StoredPlace:
        """Return where a character of a cell's source is stored. The cell and the character count from 0."""
        if cell not in self._characters:
            self._characters[cell] = self._source_characters(cell)
        characters = self._characters[cell]
        offset = characters[min(index, len(characters) - 1)]
        line = bisect_right(self._line_starts, offset)
        line_start = self._line_starts[line - 1]
        column = offset - line_start + 1
        wide_before = bisect_left(self._wide_characters, offset) - bisect_left(self._wide_characters, line_start)
        return StoredPlace(line, column, column + wide_before)

    def _source_characters(self, cell: int) -> "array[int]":
        """Return the offset of each character, and then one for the end of the source."""
        source = self._member(self._cell_starts[cell], "source")
        is_list = self._raw[source] == "["
        strings = list(self._items(source)) if is_list else [(source, self._end(source))]
        offsets = array("q")
        for start, end in strings:
            offsets.extend(match.start() for match in _CHARACTER.finditer(self._raw, start + 1, end - 1))
        offsets.append(strings[-1][1] - 1 if strings else source)
        return offsets

    def _member(self, start: int, key: str) -> int:
        """Return where the value of a key starts, in the object at `start`. As in `json`, the last of a key wins."""
        items = [item_start for item_start, _ in self._items(start)]
        keys = [_DECODER.raw_decode(self._raw, key_start)[0] for key_start in items[::2]]
        return dict(zip(keys, items[1::2], strict=True))[key]

    def _items(self, start: int) -> Iterator[tuple[int, int]]:
        """Yield the span of each item of the array at `start`, or of each key and each value of the object."""
        position = self._skip(start + 1)
        while self._raw[position] not in "]}":
            end = self._end(position)
            yield position, end
            position = self._skip(end)

    def _end(self, start: int) -> int:
        return _DECODER.raw_decode(self._raw, start)[1]

    def _skip(self, position: int) -> int:
        separators = _SEPARATORS.match(self._raw, position)
        assert separators is not None
        return separators.end()
