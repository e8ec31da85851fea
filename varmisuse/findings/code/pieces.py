"""Finding the tree that a name was read from. In a broken file, some functions are not in the file's own tree."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

from varmisuse.findings.code.names import Code, Span
from varmisuse.syntax.parse import Parsed, parse


class Piece(NamedTuple):
    """Some of a file's code, and the offset in the file from which its own offsets count."""

    code: Code
    start: int


class Pieces:
    """The sound parts of one file."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._whole = Piece(Code(parsed), 0)
        self._alone: dict[Span, Piece | None] = {}

    def at(self, offset: int) -> Piece | None:
        """Return the piece that holds an offset, or None where the code cannot be trusted."""
        if self._parsed.error is None:
            return self._whole
        index = bisect_right(self._lost, offset, key=lambda span: span[0]) - 1
        if index < 0 or offset >= self._lost[index][1]:
            return self._whole
        span = self._lost[index]
        if span not in self._alone:
            self._alone[span] = self._parse_alone(span)
        return self._alone[span]

    @cached_property
    def _lost(self) -> list[Span]:
        """The outermost functions that have units, but that the file's own tree does not have whole."""
        outline = self._parsed.outline
        sound = {span for node, span in outline.spans.items() if node not in outline.broken}
        spans = set()
        for own, start in self._parsed.outlines[1:]:
            spans |= {(first + start, end + start) for node, (first, end) in own.spans.items() if node}
        lost: list[Span] = []
        for span in sorted(spans - sound):
            if not lost or span[0] >= lost[-1][1]:
                lost.append(span)
        return lost

    def _parse_alone(self, span: Span) -> Piece | None:
        text = self._parsed.source[span[0] : span[1]].decode(errors="replace")
        parsed = parse(text, self._parsed.language, thorough=False)
        return Piece(Code(parsed, is_whole=False), span[0]) if parsed.error is None else None


# By the identity of their `Parsed`, which each keeps alive. An entry goes with the last user of its pieces.
_IN_USE: WeakValueDictionary[int, Pieces] = WeakValueDictionary()


def pieces_of(parsed: Parsed) -> Pieces:
    """Return a file's pieces. The reasons and the safety of edits ask about the same names, and so share them."""
    return _IN_USE.setdefault(id(parsed), Pieces(parsed))
