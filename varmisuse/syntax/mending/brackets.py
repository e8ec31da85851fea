"""The tokens and the pairs of brackets around an error. They come from the tokenizer, which no error confuses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from varmisuse.syntax.lexicon import LINE, Lexicon, scan
from varmisuse.syntax.mending.patches import Span

_CLOSER_OF = {"(": ")", "[": "]", "{": "}", "${": "}"}


class Word(NamedTuple):
    """A token of any type."""

    type: str
    text: str
    start: int  # in bytes
    starts_line: bool
    around: "Pair | None"  # the innermost brackets that hold it; a bracket counts as within its own pair


class Pair:
    """An opening bracket, and its closing one if it has any. `<` is taken for a bracket until it proves not to be."""

    __slots__ = ("around", "end", "opener", "start")

    def __init__(self, opener: str, start: int, around: "Pair | None") -> None:
        self.opener = opener
        self.start = start
        self.end: int | None = None  # after the closing bracket
        self.around = around


class Layout:
    """One file's tokens and brackets."""

    def __init__(self, source: bytes, lexicon: Lexicon) -> None:
        self.words: list[Word] = []
        pair: Pair | None = None
        starts_line = True
        # Latin-1 has a character for each byte, so the offsets count bytes.
        for token_type, text, start in scan(source.decode("latin-1"), lexicon):
            if token_type is LINE:
                starts_line = True
                continue
            if token_type in _CLOSER_OF or token_type == "<":
                pair = Pair(token_type, start, pair)
            elif token_type == "<<":
                pair = Pair("<", start + 1, Pair("<", start, pair))
            elif token_type in (")", "]", "}", ";"):
                while pair and pair.opener == "<":
                    pair = pair.around
            self.words.append(Word(token_type, text, start, starts_line, pair))
            starts_line = False
            if pair and token_type in (")", "]", "}"):
                pair.end = start + 1 if _CLOSER_OF[pair.opener] == token_type else None
                pair = pair.around
            elif pair and pair.opener == "<" and token_type in (">", ">="):
                pair.end = start + 1
                pair = pair.around
        self._starts = [word.start for word in self.words]

    def words_near(self, error: Span) -> list[Word]:
        """Return the tokens on both sides of both edges of an error. The parser stumbled over one of them."""
        first = bisect_right(self._starts, error[0]) - 1
        after = bisect_left(self._starts, error[1])
        indices = [edge + step for step in (0, -1, 1, -2, 2, -3) for edge in (first, after)]
        return [self.words[index] for index in dict.fromkeys(indices) if 0 <= index < len(self.words)]

    def words_within(self, start: int, end: int) -> list[Word]:
        """Return the tokens that start within a span."""
        return self.words[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def words_before(self, offset: int, count: int) -> list[Word]:
        """Return the last few tokens that start before an offset."""
        stop = bisect_left(self._starts, offset)
        return self.words[max(0, stop - count) : stop]


def unclosed_angles(word: Word, levels: int) -> Iterator[int]:
    """Yield the offsets of the `<` before a token that nothing closes, within the same brackets."""
    pair = word.around
    for _ in range(levels):
        if pair is None or pair.opener != "<":
            return
        if pair.end is None:
            yield pair.start
        pair = pair.around


def spans_around(word: Word, levels: int) -> Iterator[Span]:
    """Yield the spans of the closed brackets around a token, from the inside out."""
    pair = word.around
    for _ in range(levels):
        if pair is None:
            return
        if pair.end is not None and pair.opener != "${":
            yield pair.start, pair.end
        pair = pair.around
