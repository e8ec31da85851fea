"""Cutting a file into the windows that the reviewer reads.

Where a window starts and stops depends only on the text near it, so an edit leaves the other windows as they were.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from varmisuse.detect.reviewer.inputs import Index
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.tokens import Lexer, to_ascii

MASK = ""  # as a site's new name
_PLACEHOLDER = b"Q"  # is tokenized in place of a mask, which would otherwise swallow the indentation before it

# Shares of a window
_BEFORE = 0.7  # of the context, the part that comes before what is judged
_LONGEST_PASSAGE = 0.7
_SHORTEST_PASSAGE = 0.25
_LONGEST_LINE = 0.2  # a longer line may be cut between its tokens


class Span(NamedTuple):
    """Part of the source, in bytes."""

    start: int
    stop: int


class Window(NamedTuple):
    """What the network takes. Its site 0 is the opening token, and stands for any name that it does not hold."""

    ids: Index  # [token]
    first: Index  # [site]: each site's first token
    last: Index  # [site]
    names: list[str]  # [site]; empty for site 0 and for a mask
    sites: range  # the file's numbers for its sites from 1 on

    def index_of(self, site: int) -> int:
        """Return the window's number for one of the file's sites."""
        return self.sites.index(site) + 1


class Text:
    """A file, measured in tokens."""

    def __init__(self, source: bytes, sites: Sites, lexer: Lexer, window_size: int) -> None:
        self.sites = sites
        self._source = source
        self._lexer = lexer
        self._size = window_size
        data = np.frombuffer(source, np.uint8)
        character_starts = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(source))
        self._token_ends = character_starts[lexer.tokens(to_ascii(source)).ends]
        line_starts = np.unique([0, *(np.flatnonzero(data == ord("\n")) + 1), len(source)])
        # The offsets at which a window or a passage may start and stop, and the number of tokens before each.
        self._breaks = np.union1d(line_starts, self._breaks_in_long_lines(line_starts))
        self._tokens_before = self._token_ends.searchsorted(self._breaks, "right")

    def passages(self) -> list[Span]:
        """Cut the file into passages, each of which is judged in one window, with context around it."""
        last_break = len(self._breaks) - 1
        if len(self._token_ends) <= self._size:
            return [Span(0, len(self._source))]
        merits = np.array([self._merit(number) for number in range(last_break)])
        shortest = int(_SHORTEST_PASSAGE * self._size)
        passages = []
        waiting = [(0, last_break)]
        while waiting:
            low, high = waiting.pop()
            begin, end = self._tokens_before[low], self._tokens_before[high]
            earliest, latest = self._tokens_before.searchsorted([begin + shortest, end - shortest + 1])
            if end - begin <= _LONGEST_PASSAGE * self._size or earliest >= latest:
                passages.append(Span(int(self._breaks[low]), int(self._breaks[high])))
                continue
            cut = earliest + merits[earliest:latest].argmax()
            waiting += [(cut, high), (low, cut)]
        return passages

    def around(self, span: Span) -> Span:
        """Return the whole lines that fill a window around a span."""
        begin, end = self._token_ends.searchsorted(span, "right")
        spare = max(self._size - (end - begin), 0)
        first = begin - int(_BEFORE * spare)
        first = max(min(first, len(self._token_ends) - self._size), 0)
        low = self._tokens_before.searchsorted(first)
        high = self._tokens_before.searchsorted(first + self._size, "right") - 1
        return Span(min(int(self._breaks[low]), span.start), max(int(self._breaks[high]), span.stop))

    def around_site(self, site: int) -> Span:
        """Return the whole lines that fill a window around one name."""
        return self.around(Span(int(self.sites.starts[site]), int(self.sites.stops[site])))

    def window(self, span: Span, changes: Mapping[int, str]) -> Window:
        """Encode a span with some of its sites renamed or masked.

        The changes are made in the text, so that the tokens around them give nothing away.
        """
        sites = self.sites.starting_in(*span)
        names = [changes.get(site, self.sites.names[site]) for site in sites]
        text = bytearray()
        starts, stops = [], []
        done = span.start
        for site, name in zip(sites, names, strict=True):
            text += to_ascii(self._source[done : self.sites.starts[site]])
            starts.append(len(text))
            text += to_ascii(name.encode()) or _PLACEHOLDER
            stops.append(len(text))
            done = self.sites.stops[site]
        text += to_ascii(self._source[done : span.stop])

        tokens = self._lexer.tokens(bytes(text))
        ids = np.concatenate([[self._lexer.start], tokens.ids, [self._lexer.end]])
        first = np.append(0, 1 + tokens.ends.searchsorted(starts, "right"))
        last = np.append(0, 1 + tokens.ends.searchsorted(stops, "left"))
        window = Window(ids, first, last, [MASK, *names], sites)
        for site, name in changes.items():
            if name == MASK:
                ids[first[window.index_of(site)]] = self._lexer.mask
        return window

    def _breaks_in_long_lines(self, line_starts: Index) -> Index:
        """Return the places at which lines that would not fit in a window can be cut. None is inside a name."""
        breaks = np.fromiter(self._steps_in_long_lines(line_starts), np.int64)
        if not len(self.sites.starts):
            return breaks
        site_before = (self.sites.starts.searchsorted(breaks, "right") - 1).clip(0)
        name_starts = self.sites.starts[site_before]
        is_in_name = (name_starts <= breaks) & (breaks < self.sites.stops[site_before])
        return np.where(is_in_name, name_starts, breaks)

    def _steps_in_long_lines(self, line_starts: Index) -> Iterator[int]:
        longest = int(_LONGEST_LINE * self._size)
        step = longest // 4
        tokens_before = self._token_ends.searchsorted(line_starts, "right")
        for begin, end in pairwise(tokens_before.tolist()):
            if end - begin > longest:
                yield from self._token_ends[begin + step : end - 1 : step].tolist()

    def _merit(self, number: int) -> int:
        """Return how good a place a break is to start a passage. Functions and classes start at the best ones.

        The least indentation wins, then a blank line above, and then a checksum of the line.
        """
        start = self._breaks[number]
        line = self._source[start : self._breaks[number + 1]]
        code = line.lstrip()
        starts_line = self._source[start - 1 : start] == b"\n"
        opens_something = starts_line and code[:1] not in b")]}"  # nor is it blank
        indentation = len(line) - len(code) if opens_something else 10_000
        follows_blank = not self._source[self._breaks[max(number - 1, 0)] : start].strip()
        return ((-2 * indentation + follows_blank) << 32) + crc32(line)
