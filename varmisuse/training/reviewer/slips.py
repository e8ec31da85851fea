"""Synthetic bugs for the reviewer: the other models' injection, and slips of the kinds that only it can find."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from varmisuse.runtime.vocabulary import split_name
from varmisuse.training.reviewer.texts import Part, StoredText

Changes = dict[int, str]  # the new name for some of a file's sites

_DECOY_SHARE, _SWAP_SHARE = 0.2, 0.07
_PART_SHARES = {Part.LOCAL: 0.5, Part.OUTER: 0.12, Part.ATTRIBUTE: 0.28, Part.TARGET: 0.1}  # of the other slips
_PLACES = 6  # that compete for one slip, so that it tends to fall where two names are easily mixed up
_VARIABLES = (Part.LOCAL, Part.TARGET)
_RECEIVERS = ("self", "cls")


class Slips:
    """Makes bugs among the sites of one window. Here a *place* is a site's number within the window."""

    def __init__(self, text: StoredText, sites: range, random: np.random.Generator) -> None:
        self._text = text
        self._sites = sites
        self._random = random
        self._table = text.sites[sites.start : sites.stop]
        self._names = [text.name(site) for site in sites]
        self._parts: list[int] = self._table["part"].tolist()
        self._functions: list[int] = self._table["function"].tolist()
        # The pointer needs another occurrence of the right name to point at.
        counts = Counter(self._names)
        self._is_repeated = np.array([counts[name] > 1 for name in self._names], np.bool_)

    def draw(self) -> Changes:
        """Return one bug, or nothing if the window has no place for the kind that was drawn."""
        chance = self._random.random()
        if chance < _DECOY_SHARE:
            return self._decoy()
        if chance < _DECOY_SHARE + _SWAP_SHARE:
            return self._swap()
        part = self._random.choice(list(_PART_SHARES), p=list(_PART_SHARES.values()))
        return self._lookalike(part)

    def _decoy(self) -> Changes:
        places = np.flatnonzero((self._table["decoy"] >= 0) & self._is_repeated)
        if not len(places):
            return {}
        place = int(self._random.choice(places))
        return {self._sites[place]: self._text.name(self._table["decoy"][place])}

    def _swap(self) -> Changes:
        """Two reads with only a comma between them change places."""
        places = [place for place in range(len(self._names) - 1) if self._can_swap(place)]
        if not places:
            return {}
        place = int(self._random.choice(places))
        return {self._sites[place]: self._names[place + 1], self._sites[place + 1]: self._names[place]}

    def _can_swap(self, place: int) -> bool:
        if not self._parts[place] == self._parts[place + 1] == Part.LOCAL:
            return False
        first, second = self._table[place], self._table[place + 1]
        between = self._text.source[first["stop"] : second["start"]]
        after = self._text.source[second["stop"] : second["stop"] + 1]
        return self._names[place] != self._names[place + 1] and between.strip() == b"," and after in b",)]\n"

    def _lookalike(self, part: int) -> Changes:
        places = np.flatnonzero((self._table["part"] == part) & self._is_repeated)
        options: list[tuple[int, str]] = []
        weights: list[float] = []
        for place in self._random.permutation(places)[:_PLACES].tolist():
            rivals = self._rivals(place)
            # A place with many rivals is a little likelier than one with few, and a receiver is seldom mistaken.
            scale = max(len(rivals), 1) ** -0.7 * (0.25 if self._names[place] in _RECEIVERS else 1)
            options += [(place, rival) for rival in rivals]
            weights += [scale * weight for weight in rivals.values()]
        if not options:
            return {}
        place, rival = options[self._random.choice(len(options), p=np.divide(weights, sum(weights)))]
        return {self._sites[place]: rival}

    def _rivals(self, place: int) -> dict[str, float]:
        """Return the names that could be written at a place by mistake, each with its weight."""
        name = self._names[place]
        sources = self._computed_from(place)
        rivals: dict[str, float] = {}
        for other, rival in enumerate(self._names):
            if rival == name or not self._compete(place, other):
                continue
            weight = _likeness(name, rival)
            if 0 < other < place and self._names[other - 1] == self._names[place - 1]:
                weight += 2  # as in a line that was copied, or an attribute of the same owner
            if rival in sources and rival not in _RECEIVERS:
                weight += 5
            rivals[rival] = max(weight, rivals.get(rival, 0))
        return rivals

    def _compete(self, place: int, other: int) -> bool:
        part, other_part = self._parts[place], self._parts[other]
        if part == Part.ATTRIBUTE or other_part == Part.OUTER:
            return part == other_part
        is_bound = other < place or part == Part.TARGET
        return other_part in _VARIABLES and is_bound and self._functions[place] == self._functions[other]

    def _computed_from(self, place: int) -> Sequence[str]:
        """Return the names after the last assignment to a place's name, on that assignment's line."""
        for earlier in reversed(range(place)):
            if self._parts[earlier] == Part.TARGET and self._names[earlier] == self._names[place]:
                line_end = self._text.source.find(b"\n", self._table["stop"][earlier])
                return self._names[earlier + 1 : self._table["start"].searchsorted(line_end)]
        return ()


def _likeness(name: str, rival: str) -> float:
    """Return how much likelier than a stranger one name is to be written for another."""
    pieces, rival_pieces = _pieces(name), _pieces(rival)
    if pieces & rival_pieces:
        differ_in_one_piece = len(pieces ^ rival_pieces) <= 2
        return 8 if differ_in_one_piece else 4
    are_short = len(name) <= 2 and len(rival) <= 2
    one_holds_the_other = min(len(name), len(rival)) > 2 and (name in rival or rival in name)
    return 3 if are_short or one_holds_the_other else 1


@lru_cache(100_000)
def _pieces(name: str) -> frozenset[str]:
    return frozenset(split_name(name))
