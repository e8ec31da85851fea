"""Windows for the reviewer to learn from, with the truth about each of their names."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.detect.reviewer.windows import MASK, Span, Text, Window
from varmisuse.training.reviewer.slips import Changes, Slips
from varmisuse.training.reviewer.texts import Part, StoredText

_MASKED_SHARE = 0.5  # of the windows of correct code
_MASK_RATES = {Part.UNJUDGED: 0.05, Part.LOCAL: 0.2, Part.OUTER: 0.1, Part.ATTRIBUTE: 0.1, Part.TARGET: 0.08}
_BUGS = (0, 1, 1, 2, 2, 3)  # in each of the other windows
_REACH = 4  # bytes for each token of a window, on each side of its anchor, that are tokenized to find its ends


class Truth(IntEnum):
    """What a site is in an example."""

    UNASKED = 0  # site 0, padding, and the other names of a window with masks
    MASKED = 1
    CORRECT = 2
    INJECTED = 3
    REAL = 4


class Example(NamedTuple):
    """A window, and for each of its sites the truth and the name that belongs there."""

    window: Window
    truths: list[Truth]
    meant: list[str]


class _NearbySites(Sites):
    """The stored sites of part of a file, as if that part were a file."""

    def __init__(self, text: StoredText, sites: range, offset: int) -> None:
        table = text.sites[sites.start : sites.stop]
        self.starts = table["start"].astype(np.int64) - offset
        self.stops = table["stop"].astype(np.int64) - offset
        self.names = [text.name(site) for site in sites]


class Scene:
    """The window that a scan would read around one site of a stored file, its *anchor*."""

    def __init__(self, stored: StoredText, anchor: int, lexer: Lexer, window_size: int) -> None:
        self._stored = stored
        start, stop = _lines_near(stored.source, int(stored.sites["start"][anchor]), _REACH * window_size)
        nearby = range(*stored.sites["start"].searchsorted([start, stop]))
        self._first_nearby = nearby.start
        self._text = Text(stored.source[start:stop], _NearbySites(stored, nearby, start), lexer, window_size)
        self._span = self._text.around_site(anchor - nearby.start)
        inside = self._text.sites.starting_in(*self._span)
        self._sites = nearby[inside.start : inside.stop]  # the window's, by the file's numbers

    def synthetic(self, random: np.random.Generator) -> Example:
        """Return correct code with some names masked, or else with up to three injected bugs."""
        if random.random() < _MASKED_SHARE:
            parts = self._stored.sites["part"][self._sites.start : self._sites.stop].tolist()
            rates = np.array([_MASK_RATES[part] for part in parts]) * random.uniform(0.4, 1.3)
            masked = np.array(self._sites)[random.random(len(rates)) < rates].tolist()
            return self._example(dict.fromkeys(masked, MASK), Truth.MASKED, others=Truth.UNASKED)
        slips = Slips(self._stored, self._sites, random)
        changes: Changes = {}
        for _ in range(random.choice(_BUGS)):
            changes |= slips.draw()
        return self._example(changes, Truth.INJECTED, others=Truth.CORRECT)

    def buggy(self) -> Example:
        """Return the code as it was committed, with its real bug."""
        example = self._example({}, Truth.REAL, others=Truth.CORRECT)
        for site, right in self._visible_repairs().items():
            place = example.window.index_of(site - self._first_nearby)
            example.truths[place] = Truth.REAL
            example.meant[place] = right
        return example

    def repaired(self) -> Example:
        """Return the same code with its real bug repaired."""
        example = self._example(self._visible_repairs(), Truth.CORRECT, others=Truth.CORRECT)
        return example._replace(meant=example.window.names)

    def _visible_repairs(self) -> Changes:
        return {site: right for site, right in self._stored.entry.repairs.items() if site in self._sites}

    def _example(self, changes: Changes, changed: Truth, *, others: Truth) -> Example:
        """Make changes to the text. The names that the file has are taken to be meant."""
        window = self._text.window(self._span, {site - self._first_nearby: name for site, name in changes.items()})
        truths = [changed if site in changes else others for site in self._sites]
        meant = [self._text.sites.names[site] for site in window.sites]
        return Example(window, [Truth.UNASKED, *truths], [MASK, *meant])


def _lines_near(source: bytes, offset: int, reach: int) -> Span:
    """Return the whole lines that come within some bytes of an offset."""
    start = source.rfind(b"\n", 0, max(offset - reach, 0)) + 1
    line_end = source.find(b"\n", offset + reach)
    return Span(start, len(source) if line_end < 0 else line_end + 1)
